#include "attach.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "launch.h"
#include "relay.h"
#include "request.h"
#include "runnable.h"
#include "supervise.h"

/* A job that is killed whole may lose its first process a moment after the attached one. */
enum { LATE_END_MS = 200 };

static const char HELP[] =
    "Usage: allot attach JOB [-- COMMAND [ARGUMENT]...]\n"
    "Runs COMMAND inside your own running job. With no COMMAND, it runs your $SHELL.\n"
    "It shares the job's limits, devices and variables, and gets SIGHUP when the job ends.\n"
    "\nOptions:\n"
    "  -h, --help               print this help\n"
    "\nThe exit status is COMMAND's, or 125 for a refusal, 126 or 127 if it cannot be run or found.\n";

static int open_process(pid_t pid) { return (int)syscall(SYS_pidfd_open, pid, 0); }

/* Tells its parent the job's first process, once it is in the job. */
static _Noreturn void join(struct options options, const char *number, int parent) {
  struct job job = new_job(options);
  job.request = frame_begin("attach");
  frame_add(&job.request, "job", number);
  struct frame go = request_slot(&job);
  pid_t first = atoi(frame_require(&go, "process"));
  write_all(parent, &first, sizeof first);
  run_in_slot(&job, &go);
}

/* It stays outside the job, so that it can say why the command was ended. */
static _Noreturn void await_command(pid_t child, int report, const char *number) {
  signal(SIGINT, SIG_IGN);
  signal(SIGQUIT, SIG_IGN);
  signal(SIGTTOU, SIG_IGN);
  pid_t first;
  bool joined = read(report, &first, sizeof first) == sizeof first;
  struct pollfd ends[] = {{open_process(child), POLLIN, 0}, {joined ? open_process(first) : -1, POLLIN, 0}};
  if (ends[1].fd >= 0) poll(ends, COUNT(ends), -1);
  if (ends[1].revents) kill(child, SIGHUP);
  int status;
  if (waitpid(child, &status, 0) < 0) fail(EXIT_REFUSED, "cannot wait for the command: %m");
  reclaim_terminal(child);
  if (ends[1].revents ||
      (ends[1].fd >= 0 && WIFSIGNALED(status) && readable_within(ends[1].fd, LATE_END_MS)))
    say("job %s has ended, and with it what was attached", number);
  end_like(status);
}

void attach(char **argv) {
  const char *number = argv[1];
  if (number && (is(number, "--help") || is(number, "-h")))
    _exit(write_all(STDOUT_FILENO, HELP, sizeof HELP - 1) ? 0 : EXIT_REFUSED);
  if (!number || number[0] == '-')
    fail(EXIT_REFUSED, "a job's number is needed; see `allot attach --help`");
  char **command = argv + (argv[2] && is(argv[2], "--") ? 3 : 2);
  char *shell[] = {(char *)variable_or("SHELL", "/bin/sh"), NULL};
  struct options options = {.wait = "none", .command = *command ? command : shell};
  require_runnable(options.command[0], getenv("PATH"));

  plug_standard_descriptors(O_CLOEXEC);
  int ends[2];
  pid_t child;
  if (pipe2(ends, O_CLOEXEC) < 0 || (child = fork_waitable()) < 0)
    fail(EXIT_REFUSED, "cannot fork: %m");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    join(options, number, ends[1]);
  }
  close(ends[1]);
  await_command(child, ends[0], number);
}
