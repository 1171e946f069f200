#include "personal.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "java.h"
#include "support.h"

enum { LOCK_FD = 3, LOCK_WAIT_MS = 120000, LOCK_RETRY_MS = 20, LOG_SHOWN_BYTES = 65536 };
enum { RESTART_PAUSE_SECONDS = 5 };

static int open_or_fail(const char *path, int flags) {
  int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (fd < 0) fail(EXIT_REFUSED, "cannot open %s: %m", path);
  return fd;
}

/* The agent will serve later callers, which this one's `taskset` or `ulimit` was not meant for. */
static void forget_callers_limits(void) {
  static const int LIMITS[] = {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NPROC};
  for (size_t i = 0; i < COUNT(LIMITS); i++) {
    struct rlimit limit;
    if (getrlimit(LIMITS[i], &limit) < 0) continue;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(LIMITS[i], &limit);
  }
  if (cpus_are_allocated()) return;
  cpu_set_t all[8]; /* 8192 CPUs, which the kernel cuts down to the cpuset */
  memset(all, 0xff, sizeof all);
  sched_setaffinity(0, sizeof all, all);
}

/* ALLOT_CONFIG as an absolute path, or NULL. */
static char *wanted_configuration(void) {
  const char *path = variable("ALLOT_CONFIG");
  if (!path) return NULL;
  cleanup_free char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
  return here ? format("%s/%s", here, path) : format("%s", path);
}

/* A link in the agent's directory tells later callers which file it was started with. */
static void leave_callers_directory(const struct address *address) {
  const char *configuration = wanted_configuration();
  const char *link = format("%s/config", address->directory);
  unlink(link);
  if (configuration && (setenv("ALLOT_CONFIG", configuration, 1) || symlink(configuration, link)))
    fail(EXIT_REFUSED, "cannot link %s to %s: %m", link, configuration);
  if (chdir("/") < 0) fail(EXIT_REFUSED, "cannot enter /: %m");
}

void warn_of_unused_configuration(const struct address *address) {
  const char *wanted = variable("ALLOT_CONFIG");
  if (!wanted) return;
  cleanup_free char *link = format("%s/config", address->directory);
  if (!same_file(wanted, link))
    say("your personal agent was not started with ALLOT_CONFIG=%s, so that has no effect; "
        "`allot agent -- COMMAND` would use it", wanted);
}

/* Runs in a child, which forks again so that the agent is no child of the job-to-be. */
static _Noreturn void become_agent(const struct address *address, int ready, int log, int lock) {
  message_fd = dup2(log, STDERR_FILENO);
  setsid();
  pid_t agent = fork();
  if (agent < 0) fail(EXIT_REFUSED, "cannot fork: %m");
  if (agent > 0) _exit(0);

  dup2(ready, STDOUT_FILENO);
  dup2(open_or_fail("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(lock, LOCK_FD);
  fcntl(LOCK_FD, F_SETFD, 0);
  close_from(LOCK_FD + 1);
  reset_signals();
  forget_callers_limits();
  leave_callers_directory(address);
  const char *arguments[] = {"agent", "--personal", "--socket", address->socket,
                             "--state", format("%s/state", address->directory), NULL};
  exec_java(address, (struct list){0}, arguments);
}

static bool says_ready(int fd) {
  char line[sizeof "ready"] = "";
  for (size_t done = 0; done < sizeof line - 1; done++) {
    if (read(fd, line + done, 1) != 1) return false;
  }
  return is(line, "ready");
}

static bool start(const struct address *address, int lock, struct restarts *restarts) {
  cleanup_free char *log_path = format("%s/log", address->directory);
  cleanup_free char *old_log_path = format("%s.old", log_path);
  rename(log_path, old_log_path);
  cleanup_close int log = open_or_fail(log_path, O_WRONLY | O_CREAT | O_APPEND);

  int ends[2];
  pid_t starter;
  if (pipe2(ends, O_CLOEXEC) < 0 || (starter = fork()) < 0)
    fail(EXIT_REFUSED, "cannot start a personal agent: %m");
  if (starter == 0) become_agent(address, ends[1], log, lock);
  cleanup_close int ready = ends[0];
  close(ends[1]);
  waitpid(starter, NULL, 0);
  if (says_ready(ready)) return true;
  if (restarts && restarts->failure_reported) return false;

  cleanup_free char *cause = read_file(log_path, LOG_SHOWN_BYTES, NULL);
  if (cause) write_all(message_fd, cause, strlen(cause));
  if (!restarts) fail(EXIT_REFUSED, "your personal agent did not start; its log is %s", log_path);
  say("your personal agent did not start, and the job waits until it does; its log is %s", log_path);
  restarts->failure_reported = true;
  return false;
}

/* The lock's date is that of the last failed start, so that many waiting jobs share one pause. */
static bool failed_just_now(int lock) {
  struct stat file;
  return fstat(lock, &file) == 0 && file.st_size > 0 &&
         llabs(time(NULL) - file.st_mtime) < RESTART_PAUSE_SECONDS;
}

/* The agent inherits the lock and holds it for life, so one that is leaving is waited for too. */
int connect_starting_personal_agent(const struct address *address, bool quiet,
                                    struct restarts *restarts) {
  secure_personal_directories();
  if (mkdir(address->directory, 0700) < 0 && errno != EEXIST)
    fail(EXIT_REFUSED, "cannot make %s: %m", address->directory);
  cleanup_free char *lock_path = format("%s/lock", address->directory);

  for (int64_t deadline = now_ms() + LOCK_WAIT_MS; now_ms() < deadline;) {
    int connection = try_connect(address);
    if (connection >= 0) return connection;
    cleanup_close int lock = open_or_fail(lock_path, O_RDWR | O_CREAT);
    if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
      if (restarts && failed_just_now(lock)) return -1;
      if (!start(address, lock, restarts)) {
        write_all(lock, "\n", 1);
        return -1;
      }
      if (!quiet) say("started a personal agent, which does not coordinate with other users");
    } else if (errno == EWOULDBLOCK) {
      if (restarts) return -1;
      sleep_ms(LOCK_RETRY_MS);
    } else {
      fail(EXIT_REFUSED, "cannot lock %s: %m", lock_path);
    }
  }
  fail(EXIT_REFUSED, "a personal agent holds %s but does not listen; see %s/log, and end it",
       lock_path, address->directory);
}
