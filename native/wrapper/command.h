/* Turning this process into the job: its slot, its environment, its command. */
#pragma once

#include "job.h"

_Noreturn void become_job(const struct job *job);

/* The last part of that, for a process that the agent has put into a slot. */
_Noreturn void run_in_slot(const struct job *job, const struct frame *go);
