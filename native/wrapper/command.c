#include "command.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <unistd.h>

#include "devices.h"
#include "request.h"

static void remove_variables(bool (*doomed)(const char *entry, const char *text),
                             const char *text) {
  char **kept = environ;
  for (char **entry = environ; *entry; entry++) {
    if (!doomed(*entry, text)) *kept++ = *entry;
  }
  *kept = NULL;
}

/* Even a cleared environment keeps the way back to the agent, for sub-slots. */
static bool does_not_locate_agent(const char *entry, const char *unused) {
  (void)unused;
  return !starts_with(entry, "ALLOT_SOCKET=") && !starts_with(entry, "ALLOT_RUNTIME_DIR=");
}

static void assign(const char *assignment) {
  if (putenv((char *)assignment) != 0) fail(EXIT_REFUSED, "cannot set %s: %m", assignment);
}

static bool holds_smaller_count(const char *assignment) {
  const char *limit = strchr(assignment, '=');
  if (!limit) return false;
  cleanup_free char *name = strndup(assignment, (size_t)(limit - assignment));
  const char *value = name ? variable(name) : NULL;
  if (!value || value[strspn(value, "0123456789")] != '\0') return false;
  long count = strtol(value, NULL, 10);
  return count > 0 && count < strtol(limit + 1, NULL, 10);
}

/* So that a job finds its agent from any directory, unless the path would not fit a socket. */
static void anchor_socket_path(void) {
  const char *path = variable("ALLOT_SOCKET");
  cleanup_free char *here = path && path[0] != '/' ? getcwd(NULL, 0) : NULL;
  if (here && strlen(here) + 1 + strlen(path) < sizeof((struct sockaddr_un){0}).sun_path)
    assign(format("ALLOT_SOCKET=%s/%s", here, path));
}

static void change_environment(const struct options *options, const struct frame *go) {
  anchor_socket_path();
  if (options->clear_environment) remove_variables(does_not_locate_agent, NULL);
  for (size_t i = 0; i < options->environment.count; i++) assign(options->environment.items[i]);

  FOR_EACH_VALUE(prefix, go, "unset_prefix") remove_variables(starts_with, prefix);
  FOR_EACH_VALUE(name, go, "unset") unsetenv(name);
  FOR_EACH_VALUE(assignment, go, "set") assign(assignment);
  FOR_EACH_VALUE(assignment, go, "cap") {
    if (!holds_smaller_count(assignment)) assign(assignment);
  }
  for (size_t i = 0; i < options->kept.count; i++) assign(options->kept.items[i]);
}

static _Noreturn void execute(char **command) {
  execvp(command[0], command); /* which hands a script with no #! line to sh */
  if (errno != ENOENT) fail(EXIT_NOT_EXECUTABLE, "%s: %m", command[0]);
  if (strchr(command[0], '/') && access(command[0], F_OK) == 0)
    fail(EXIT_NOT_FOUND, "%s: its interpreter was not found; check its #! line and line ends",
         command[0]);
  fail(EXIT_NOT_FOUND, "%s: command not found", command[0]);
}

static void note_start(const struct job *job, const struct frame *go) {
  const char *directory = frame_get(go, "exit_directory");
  if (directory && strlen(directory) < sizeof job->progress->exit_directory)
    strcpy(job->progress->exit_directory, directory);
  job->progress->started = true;
  /* If the wrapper dies from now on, the agent needs the job alive to find its descendants. */
  prctl(PR_SET_PDEATHSIG, 0);
  kill(getppid(), SIGCHLD);
}

void become_job(const struct job *job) {
  struct frame go = request_slot(job);
  if (job->options.supervised) note_start(job, &go);
  close_devices(&go);
  change_environment(&job->options, &go);
  execute(job->options.command);
}
