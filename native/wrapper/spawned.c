#include "spawned.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "identity.h"
#include "launch.h"
#include "supervise.h"

/* Returns the socket to the agent, which is all that stays open. */
static int shed_descriptors(void) {
  close_from(STDERR_FILENO + 1);
  int agent = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (agent < 0) _exit(EXIT_REFUSED);
  for (int fd = 0; fd < 3; fd++) close(fd);
  message_fd = agent;
  plug_standard_descriptors(0);
  return agent;
}

/* Returns only if the job has left this process as it found it. */
static void run_job(struct job job, const struct frame *description) {
  job.token = frame_require(description, "token");
  job.request = frame_begin("start");
  *job.progress = (struct progress){0};
  describe_job(&job.options, description);
  frame_add(&job.request, "job", frame_require(description, "job"));
  frame_add(&job.request, "token", job.token);
  supervise_and_stay(&job);
  frame_free(&job.request);
  free(job.options.command);
  free(job.options.environment.items);
}

void run_submitted_jobs(void) {
  int agent = shed_descriptors();
  reset_signals();
  /* Until the job has its files, a message to an agent that has gone must not end it. */
  signal(SIGPIPE, SIG_IGN);
  prctl(PR_SET_NAME, "allot");
  if (chdir("/") < 0) fail(EXIT_REFUSED, "cannot enter /: %m");
  struct frame instructions = {0};
  if (!frame_receive(&instructions, agent) || !frame_is(&instructions, "spawn"))
    fail(EXIT_REFUSED, "the wrapper was given no job");

  struct list notices = become_submitter(&instructions);

  struct job job = {
      .options = {.supervised = true, .submitted = true, .quiet = true, .notices = notices},
      .address = {NAMED_AGENT, frame_require(&instructions, "socket"), NULL},
      .progress = share_progress(),
  };
  FOR_EACH_VALUE(assignment, &instructions, "keep") list_add(&job.options.kept, assignment);
  keep_state_from_ageing(&job.address);

  struct frame next = {0};
  for (const struct frame *description = &instructions;; description = &next) {
    run_job(job, description);
    /* The job's error file may have taken this descriptor. */
    close(STDERR_FILENO);
    plug_standard_descriptors(0);
    message_fd = agent;
    may_write_message = NULL;
    if (!frame_receive(&next, agent) || !frame_is(&next, "next")) _exit(0);
  }
}
