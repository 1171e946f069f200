/* Whether a job's command can be executed, found out before the job waits. */
#pragma once

#include "options.h"

/* Exits with 126 or 127 if execvp is sure to fail. A doubt is left for execvp to settle. */
void require_runnable(const struct options *options);
