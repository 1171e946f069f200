/* Starting the agent that serves a user where the machine has none. */
#pragma once

#include "address.h"

/* What a job in the queue remembers of its tries at starting an agent. */
struct restarts {
  bool failure_reported;
};

/* A connection to the personal agent, which is started unless it runs. If it cannot be, a caller
 * with `restarts` gets -1 and may ask again, and any other exits. */
int connect_starting_personal_agent(const struct address *address, bool quiet,
                                    struct restarts *restarts);

/* Says so if the caller's ALLOT_CONFIG is not the file that the running agent was given. */
void warn_of_unused_configuration(const struct address *address);
