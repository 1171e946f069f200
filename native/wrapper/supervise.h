/* The process that stays outside the slot under `allot run`, and stands in for the job. */
#pragma once

#include "job.h"

_Noreturn void supervise(const struct job *job);

/* Ends this process as the one with this wait status did. */
_Noreturn void end_like(int status);
