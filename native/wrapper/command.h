/* Turning this process into the job: its slot, its environment, its command. */
#pragma once

#include "job.h"

_Noreturn void become_job(const struct job *job);
