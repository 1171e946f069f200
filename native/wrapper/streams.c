#include "streams.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FOR_OUTPUT = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY };

static const struct progress *progress;

/* By descriptor, the real path of each output that is a regular file. */
static const char *files[3];

static bool holds(const char *process, int fd, const char *file) {
  cleanup_free char *link = format("/proc/%s/fd/%d", process, fd);
  return same_file(link, file);
}

/* Wrappers hold it too, but write only these messages. */
static bool is_another_programs_output(const char *file) {
  DIR *processes = opendir("/proc");
  if (!processes) return false;
  bool found = false;
  for (struct dirent *entry; !found && (entry = readdir(processes));) {
    const char *pid = entry->d_name;
    if (!isdigit(pid[0]) || !(holds(pid, STDOUT_FILENO, file) || holds(pid, STDERR_FILENO, file)))
      continue;
    cleanup_free char *program = format("/proc/%s/exe", pid);
    found = !same_file(program, "/proc/self/exe");
  }
  closedir(processes);
  return found;
}

/* The file may have been removed while the job waited, or renamed so as to keep it. */
static void follow_name(int fd) {
  if (!files[fd] || holds("self", fd, files[fd])) return;
  cleanup_close int opened = open(files[fd], FOR_OUTPUT, 0666);
  if (opened >= 0) dup2(opened, fd);
}

static bool prepare_for_message(void) {
  const char *file = files[STDERR_FILENO];
  if (message_fd != STDERR_FILENO || !file) return true;
  struct stat held;
  if (!progress->started || (fstat(STDERR_FILENO, &held) == 0 && held.st_nlink == 0))
    follow_name(STDERR_FILENO);
  return progress->started || !is_another_programs_output(file);
}

void open_streams(const struct job *job, int streams[3]) {
  for (int fd = 0; fd < 3; fd++) {
    const char *path = job->options.streams[fd] ? job->options.streams[fd] : "/dev/null";
    bool input = fd == STDIN_FILENO;
    streams[fd] = open(path, input ? O_RDONLY | O_CLOEXEC | O_NOCTTY : FOR_OUTPUT, 0666);
    struct stat file;
    if (streams[fd] < 0 || fstat(streams[fd], &file) < 0)
      fail(EXIT_REFUSED, "cannot %s %s: %m", input ? "read" : "write", path);
    if (!input && S_ISREG(file.st_mode)) files[fd] = realpath(path, NULL);
  }
  progress = job->progress;
  may_write_message = prepare_for_message;
}

/* Each gets a description of its own, as after `>`, while the wrapper's goes on appending. */
void empty_outputs(const struct job *job) {
  if (!job->options.detach) return;
  for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
    struct stat file;
    follow_name(fd);
    if (fstat(fd, &file) < 0 || !S_ISREG(file.st_mode)) continue;
    if (fd == STDERR_FILENO && holds("self", STDOUT_FILENO, "/proc/self/fd/2")) {
      dup2(STDOUT_FILENO, fd);
      continue;
    }
    cleanup_free char *link = format("/proc/self/fd/%d", fd);
    /* Or the job would write over what the wrapper tells its owner meanwhile. */
    int append = holds("self", STDERR_FILENO, link) ? O_APPEND : 0;
    cleanup_close int emptied = open(link, O_WRONLY | O_TRUNC | O_CLOEXEC | append);
    if (emptied < 0 || dup2(emptied, fd) < 0) say("cannot empty %s: %m", job->options.streams[fd]);
  }
}
