#include "detach.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "streams.h"

/* Until the job is accepted, its messages reach the foreground through a pipe on this number. */
enum { REPORT_FD = 3 };

int number_fd = STDOUT_FILENO;

static _Noreturn void report(const struct job *job, int messages, pid_t background) {
  char text[4096];
  ssize_t size;
  while ((size = read(messages, text, sizeof text)) > 0)
    write_all(message_fd, text, (size_t)size);

  if (job->progress->number[0]) {
    const char *line = format("%s\n", job->progress->number);
    if (write_all(number_fd, line, strlen(line))) _exit(0);
    fail(EXIT_REFUSED, "job %s is queued, but printing its number failed: %m",
         job->progress->number);
  }
  int status;
  if (waitpid(background, &status, 0) == background && WIFEXITED(status))
    _exit(WEXITSTATUS(status));
  fail(EXIT_REFUSED, "the job's process was killed before the agent answered");
}

void detach(const struct job *job) {
  int streams[3], ends[2];
  open_streams(job, streams);

  pid_t background;
  if (pipe2(ends, O_CLOEXEC) < 0 || (background = fork_waitable()) < 0)
    fail(EXIT_REFUSED, "cannot start a background process: %m");
  if (background > 0) {
    close(ends[1]);
    report(job, ends[0], background);
  }

  setsid();
  for (int fd = 0; fd < 3; fd++) dup2(streams[fd], fd);
  message_fd = dup2(ends[1], REPORT_FD);
  close_from(REPORT_FD + 1);
}

void release_foreground(void) {
  close(REPORT_FD);
  message_fd = STDERR_FILENO;
}
