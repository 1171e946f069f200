#include "detach.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Until the job is accepted, its messages reach the foreground through a pipe on this number. */
enum { REPORT_FD = 3 };

/* Not truncated yet: a refused job must not cost the last run's output. */
static int open_stream(const char *path, int fd) {
  if (!path) path = "/dev/null";
  int flags = fd == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT;
  int opened = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
  if (opened < 0) fail(EXIT_REFUSED, "cannot %s %s: %m", flags & O_CREAT ? "write" : "read", path);
  return opened;
}

static _Noreturn void report(const struct job *job, int messages, pid_t background) {
  char text[4096];
  ssize_t size;
  while ((size = read(messages, text, sizeof text)) > 0)
    write_all(STDERR_FILENO, text, (size_t)size);

  if (job->progress->number[0]) {
    const char *line = format("%s\n", job->progress->number);
    if (write_all(STDOUT_FILENO, line, strlen(line))) _exit(0);
    fail(EXIT_REFUSED, "job %s is queued, but printing its number failed: %m",
         job->progress->number);
  }
  int status;
  if (waitpid(background, &status, 0) == background && WIFEXITED(status))
    _exit(WEXITSTATUS(status));
  fail(EXIT_REFUSED, "the job's process was killed before the agent answered");
}

void detach(const struct job *job) {
  const char *const *paths = job->options.streams;
  int streams[3], ends[2];
  for (int fd = 0; fd < 3; fd++) streams[fd] = open_stream(paths[fd], fd);
  if (paths[1] && paths[2] && same_file(paths[1], paths[2])) streams[2] = streams[1];

  sighandler_t callers_disposition = signal(SIGCHLD, SIG_DFL);
  pid_t background;
  if (pipe2(ends, O_CLOEXEC) < 0 || (background = fork()) < 0)
    fail(EXIT_REFUSED, "cannot start a background process: %m");
  if (background > 0) {
    close(ends[1]);
    report(job, ends[0], background);
  }

  signal(SIGCHLD, callers_disposition);
  setsid();
  for (int fd = 0; fd < 3; fd++) dup2(streams[fd], fd);
  message_fd = dup2(ends[1], REPORT_FD);
  close_from(REPORT_FD + 1);
}

void release_foreground(const struct job *job) {
  for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
    struct stat file;
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && ftruncate(fd, 0) < 0)
      say("cannot empty %s: %m", job->options.streams[fd]);
  }
  close(REPORT_FD);
  message_fd = STDERR_FILENO;
}
