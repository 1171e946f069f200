/* The process that stays outside the slot under `allot run`, and stands in for the job. */
#pragma once

#include "job.h"

_Noreturn void supervise(const struct job *job);

/* Called by the job-to-be: returns once its wrapper adopts orphans, or has ceased to. */
void set_adoption(const struct job *job, bool wanted);
