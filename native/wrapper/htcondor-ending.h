/* Having HTCondor hold or evict a job that did not end by itself. */
#pragma once

#include "job.h"

/* Executes the command, or notes for await_startd() why that failed. */
_Noreturn void execute_for_startd(const struct job *job);

/* Whether the job is known not to have run its course, whatever its exit status. */
bool was_cut_short(const struct job *job);

/* Waits that long for HTCondor to signal the wrapper. */
bool is_ended_within(long duration_ms);

/* If allot has cut the job short, waits until HTCondor has held or evicted it. */
void await_startd(const struct job *job, const struct frame *done);
