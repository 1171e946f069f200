/* Exchanging what a process has inherited from the agent for what a job's submitter had. */
#pragma once

#include "frame.h"
#include "support.h"

/* Takes on the cgroup, limits, priority, identity and environment in the agent's instructions, or
 * exits. It touches no path and reads no variable of the user's. Returns what the job lacks of it,
 * since an agent that is not root's cannot give more than it has. */
struct list become_submitter(const struct frame *instructions);
