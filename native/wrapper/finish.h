/* Telling the agent that the job has ended, and waiting until its slot is free. */
#pragma once

#include <signal.h>

#include "job.h"

/* Takes the job's wait status, and returns the one to end with. */
int finish(const struct job *job, int status, const sigset_t *callers_mask);
