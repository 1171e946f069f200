/* Nothing in a signal says whether it was sent to one process or to its whole group. The probe is
 * a second process in the wrapper's group: what has reached it too has reached the job. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct probe {
  pid_t pid; /* 0 if there is none */
  int socket;
};

/* Call it with every signal blocked. If it fails, there is no probe. */
struct probe probe_start(void);

/* Whether the probe has had this signal from the same sender. It then forgets it. */
bool probe_has_had(struct probe *probe, const siginfo_t *received);

void probe_stop(struct probe *probe);
