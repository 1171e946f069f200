/* Commands that only ask and print: the agent runs them, which spares the start of a JVM. */
#pragma once

#include "address.h"
#include "support.h"

/* Exits with the command's status. If the agent does not finish the command, it returns, and has
 * added to the flags what Java needs to go on. */
void render_in_agent(const struct address *address, const char *const *arguments,
                     struct list *java_flags);
