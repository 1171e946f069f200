#include "redirect.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Appending, the job and its wrapper never write over each other. */
enum { FOR_OUTPUT = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC };

static const struct job *supervised_job;

/* A job that its caller starts has no number until the agent has answered, so %j is left in. */
static const char *path_of(const struct job *job, const char *key) {
  const char *path = frame_get(job->options.description, key), *mark;
  while (path && !job->options.submitted && (mark = strstr(path, "%j")))
    path = format("%.*s%s%s", (int)(mark - path), path, job->progress->number, mark + 2);
  return path;
}

static void open_as(int fd, const char *path, int flags) {
  cleanup_close int opened = open(path, flags, 0666);
  if (opened < 0 || dup2(opened, fd) < 0)
    fail(EXIT_REFUSED, "cannot %s %s: %m", fd == STDIN_FILENO ? "read" : "write", path);
}

void enter_and_redirect(const struct job *job, const struct frame *go) {
  const struct frame *description = job->options.description;
  const char *directory = frame_require(description, "directory");
  if (chdir(directory) < 0) fail(EXIT_REFUSED, "cannot enter the directory %s: %m", directory);
  const char *made = path_of(job, "new_directory");
  if (made && mkdir(made, 0777) < 0 && errno != EEXIST)
    fail(EXIT_REFUSED, "cannot make the directory %s: %m", made);

  const char *input = path_of(job, "input"), *output = path_of(job, "output");
  const char *error = path_of(job, "error");
  int flags = FOR_OUTPUT | (frame_get(description, "append") ? 0 : O_TRUNC);
  /* This one first, so that it can tell of a failure with the others. */
  if (error) open_as(STDERR_FILENO, error, flags);
  message_fd = STDERR_FILENO;
  may_write_message = NULL;
  if (output && error && same_file(output, error)) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
  } else if (output) {
    open_as(STDOUT_FILENO, output, flags);
  }
  if (input) open_as(STDIN_FILENO, input, O_RDONLY | O_NOCTTY | O_CLOEXEC);
  if (!job->options.submitted) return;
  FOR_EACH_VALUE(notice, go, "notice") say("%s", notice);
  for (size_t i = 0; i < job->options.notices.count; i++) say("%s", job->options.notices.items[i]);
  signal(SIGPIPE, SIG_DFL);
}

/* By name each time, since the job opened it after the fork. A pipe with no reader is skipped. */
static bool open_error_file(void) {
  const struct job *job = supervised_job;
  const char *error = path_of(job, "error");
  if (!job->progress->started || !error) return false;
  cleanup_close int directory =
      open(frame_require(job->options.description, "directory"), O_PATH | O_CLOEXEC);
  cleanup_close int file = openat(directory, error, FOR_OUTPUT | O_NONBLOCK, 0666);
  return file >= 0 && dup2(file, message_fd) >= 0;
}

void redirect_messages(const struct job *job) {
  supervised_job = job;
  may_write_message = open_error_file;
}
