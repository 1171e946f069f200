/* Signals and job control, between the job and those who take its wrapper for it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "probe.h"

/* The last signal that asked the job to end, and whether the whole process group had it. */
struct interruption {
  int number; /* 0 if there was none */
  bool to_group;
  int64_t at_ms;
};

struct relay {
  pid_t job;
  struct probe probe;
  struct interruption interruption;
  int stopped_by; /* the signal that stopped the job, or 0 while it runs */
  bool stop_asked; /* a stop signal reached the wrapper, and no SIGCONT since */
};

/* Passes on a signal that the wrapper received, unless the job has had it too. */
void relay_signal(struct relay *relay, const siginfo_t *received);

/* Whether the job has yet to take the last interruption, of which there must have been one. */
bool interruption_is_pending(const struct relay *relay);

/* Stops with the stopped job, if a shell is waiting to hear of it, until both are continued. */
void relay_stop(struct relay *relay);

/* Takes the terminal back from a job that made itself the foreground and has ended. */
void reclaim_terminal(pid_t job);

/* Lets a signal have its default effect on the wrapper. */
void suffer_signal(int number);
