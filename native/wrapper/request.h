/* Asking for a slot, and waiting for it through any restart of the agent. */
#pragma once

#include "job.h"

/* Returns the agent's `go`, or its answer to a submission. Exits with a message on a refusal. */
struct frame request_slot(const struct job *job);
