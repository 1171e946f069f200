/* The wrapper of submitted jobs, as the agent spawns it. Spawner.java is the other side. */
#pragma once

/* Reads its instructions from the socket that is its standard input, and reports a failure there.
 * After one job it runs the next that it is sent. It has no privilege but what it inherits. */
_Noreturn void run_submitted_jobs(void);
