/* Starting the agent that serves a user where the machine has none. */
#pragma once

#include "address.h"

/* A connection to the personal agent, which is started unless it runs. Exits if it cannot be. */
int connect_starting_personal_agent(const struct address *address, bool quiet);

/* Says so if the caller's ALLOT_CONFIG is not the file that the running agent was given. */
void warn_of_unused_configuration(const struct address *address);
