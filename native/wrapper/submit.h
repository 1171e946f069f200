/* `allot submit -- COMMAND`, which needs no JVM, and the sending of any submission. */
#pragma once

#include "frame.h"

/* Whether these arguments, from "submit" on, give a command and not a submit file. */
bool submits_command(char **arguments);

_Noreturn void submit_command(int argc, char **argv);

/* Sends a `submit` that Java has written, as this process's own. Returns the agent's answer. */
struct frame submit_message(struct frame message);
