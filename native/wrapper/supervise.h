/* The process that stays outside the slot under `allot run`, and stands in for the job. */
#pragma once

#include "job.h"

_Noreturn void supervise(const struct job *job);

/* The same for a submitted job. It returns if the job has run, and has left it no child. */
void supervise_and_stay(const struct job *job);

/* Ends this process as the one with this wait status did. */
_Noreturn void end_like(int status);
