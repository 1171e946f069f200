/* Telling the agent that the job has ended, and waiting until its slot is free. */
#pragma once

#include <signal.h>

#include "job.h"
#include "relay.h"

/* Takes the job's wait status, and returns the one to end with. */
int finish(const struct job *job, int status, struct interruption interruption,
           const sigset_t *callers_mask);

/* The same for a job that the agent may have killed before it read its `go`. It asks only once. */
int finish_unstarted(const struct job *job, int status);
