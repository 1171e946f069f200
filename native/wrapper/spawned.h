/* The wrapper of a submitted job, as the agent spawns it. Spawner.java is the other side. */
#pragma once

/* Reads its instructions from the socket that is its standard input, and reports a failure there.
 * It has no privilege but what it inherits. */
_Noreturn void run_submitted_job(void);
