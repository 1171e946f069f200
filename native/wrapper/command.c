#include "command.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "devices.h"
#include "environment.h"
#include "htcondor-ending.h"
#include "notices.h"
#include "redirect.h"
#include "request.h"
#include "runnable.h"

/* Linux does not enforce this limit, but Dask takes the hard one for the memory that it has. */
static void advertise_memory(const struct frame *go) {
  const char *stated = frame_get(go, "rss_limit");
  struct rlimit limit;
  if (!stated || getrlimit(RLIMIT_RSS, &limit) < 0) return;
  rlim_t bytes = strtoull(stated, NULL, 10);
  if (limit.rlim_cur > bytes) limit.rlim_cur = bytes;
  if (limit.rlim_max > bytes) limit.rlim_max = bytes;
  if (setrlimit(RLIMIT_RSS, &limit) < 0) fail(EXIT_REFUSED, "cannot set RLIMIT_RSS: %m");
}

static void note_start(const struct job *job, const struct frame *go) {
  const char *directory = frame_get(go, "exit_directory");
  if (directory && strlen(directory) < sizeof job->progress->exit_directory)
    strcpy(job->progress->exit_directory, directory);
  const char *notices = frame_get(go, "notice_file");
  if (notices && strlen(notices) < sizeof job->progress->notice_file)
    strcpy(job->progress->notice_file, notices);
  const char *stop = frame_get(go, "stop_file");
  if (stop && strlen(stop) < sizeof job->progress->stop_file) strcpy(job->progress->stop_file, stop);
  job->progress->started = true;
  /* If the wrapper dies from now on, the agent needs the job alive to find its descendants. */
  prctl(PR_SET_PDEATHSIG, 0);
  if (job->progress->wake_at_start) kill(getppid(), SIGCHLD);
}

void run_in_slot(const struct job *job, const struct frame *go) {
  close_devices(go);
  advertise_memory(go);
  const char *scratch = frame_get(go, "make_directory");
  if (scratch && mkdir(scratch, 0700) < 0 && errno != EEXIST)
    fail(EXIT_REFUSED, "cannot make the scratch directory %s: %m", scratch);
  const char *notices = frame_get(go, "notice_file");
  if (notices && !job->options.supervised && !frame_get(go, "process")) start_notice_printer(notices);
  change_environment(&job->options, go);
  if (job->options.description) require_runnable(job->options.command[0], getenv("PATH"));
  if (job->options.under_startd) execute_for_startd(job);
  execute(job->options.command);
}

void become_job(const struct job *job) {
  struct frame go = request_slot(job);
  if (job->options.supervised) note_start(job, &go);
  if (job->options.description) {
    failure_text = job->progress->failure;
    enter_and_redirect(job, &go);
  }
  run_in_slot(job, &go);
}
