/* Executing a command, and finding out before the job waits whether that can work. */
#pragma once

/* Exits with 126 or 127 if execvp is sure to fail. A doubt is left for execvp to settle.
 * `search_path` is the PATH that the job will have, or NULL. */
void require_runnable(const char *program, const char *search_path);

/* The cause for which it would exit, or NULL. */
const char *why_not_runnable(const char *program, const char *search_path);

_Noreturn void execute(char **command);
