#include "subreaper.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

void update_adoption(struct progress *progress) {
  bool wanted = progress->adoption_wanted;
  if (wanted == progress->adopting) return;
  if (prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)wanted) < 0)
    fail(EXIT_REFUSED, "cannot become a subreaper: %m");
  progress->adopting = wanted;
}

/* A personal agent that the wrapper adopted would count as part of the job, and die with it. */
void set_adoption(const struct job *job, bool wanted) {
  if (!job->options.supervised) return;
  job->progress->adoption_wanted = wanted;
  kill(getppid(), SIGCHLD);
  while (job->progress->adopting != wanted) sleep_ms(1);
}
