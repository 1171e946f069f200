/* Whether the wrapper adopts the orphans below it. */
#pragma once

#include "job.h"

/* Called by the job-to-be: returns once its wrapper adopts orphans, or has ceased to. */
void set_adoption(const struct job *job, bool wanted);

/* Called by the wrapper: does what was last asked of it. */
void update_adoption(struct progress *progress);
