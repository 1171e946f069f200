/* What the agent tells a running job's owner. It adds lines to a file, which are printed here. */
#pragma once

#include <sys/types.h>

/* Prints the whole lines from `offset` on, and moves that past them. It never waits for a reader. */
void print_notices(const char *file, off_t *offset);

/* For a job that will have no wrapper: a child that prints them until this process ends. */
void start_notice_printer(const char *file);
