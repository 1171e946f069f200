#include "submit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "detach.h"
#include "environment.h"
#include "launch.h"
#include "request.h"
#include "runnable.h"

enum { SUBMIT_LIMIT = 32 << 20 };

bool submits_command(char **arguments) {
  char **word = arguments + 1;
  if (!*word || (*word)[0] != '-') return false;
  while (*word && !is(*word, "--") && !is(*word, "--help") && !is(*word, "-h")) word++;
  return *word && is(*word, "--");
}

static void add_items(struct frame *message, const char *path) {
  size_t size;
  cleanup_free char *bytes = is(path, "-") ? read_rest(STDIN_FILENO, SUBMIT_LIMIT, &size)
                                           : read_file(path, SUBMIT_LIMIT, &size);
  if (!bytes) fail(EXIT_REFUSED, "--each: cannot read %s: %m", path);
  frame_add_bytes(message, "each", bytes, size);
  frame_add(message, "each_name", is(path, "-") ? "standard input" : path);
}

static void add_all(struct frame *message, const char *key, const struct list *values) {
  for (size_t i = 0; i < values->count; i++) frame_add(message, key, values->items[i]);
}

/* Adds what only the caller can tell, and waits for the answer. */
static struct frame send_submission(struct job *job) {
  cleanup_free char *directory = getcwd(NULL, 0);
  if (!directory) fail(EXIT_REFUSED, "cannot use the current directory: %m; change to another");
  frame_add(&job->request, "token", job->token);
  frame_add(&job->request, "directory", directory);
  struct list environment = submitted_environment(&job->options);
  add_all(&job->request, "environment", &environment);
  add_all(&job->request, "keep", &job->options.kept);
  if (job->request.size > SUBMIT_LIMIT)
    fail(EXIT_REFUSED, "the submission is over 32 MiB; divide it into several");
  return request_slot(job);
}

struct frame submit_message(struct frame message) {
  struct job job = new_job((struct options){.submitting = true});
  job.request = message;
  return send_submission(&job);
}

/* Returns the exit status of `allot run --detach`, whose line goes to `numbers`. */
static int run_detached(struct options options, const struct frame *description, int numbers) {
  pid_t child = fork_waitable();
  if (child == 0) {
    number_fd = numbers;
    options.submitting = false;
    options.supervised = options.detach = true;
    describe_job(&options, description);
    launch(options);
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0) fail(EXIT_REFUSED, "cannot start a job: %m");
  return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_REFUSED;
}

/* The agent may start nothing for this caller, so each job is a process of the caller's own. */
static _Noreturn void run_unqueued(const struct options *options, const struct frame *answer) {
  FOR_EACH_VALUE(text, answer, "message") say("%s", text);
  int ends[2], status = 0;
  if (pipe2(ends, O_CLOEXEC) < 0) fail(EXIT_REFUSED, "cannot make a pipe: %m");
  const char *separator = "";
  FOR_EACH_VALUE(first, answer, "job") {
    struct frame description = frame_section(answer, "job", first);
    if ((status = run_detached(*options, &description, ends[1]))) break;
    char number[32] = "";
    if (read(ends[0], number, sizeof number - 1) <= 0) break;
    cleanup_free char *word = format("%s%.*s", separator, (int)strcspn(number, "\n"), number);
    write_all(STDOUT_FILENO, word, strlen(word));
    separator = " ";
  }
  if (*separator) write_all(STDOUT_FILENO, "\n", 1);
  _exit(status);
}

/* An earlier job may yet build the program, or --each may name it. */
static void warn_unless_runnable(const struct options *options) {
  const char *program = options->command[0];
  const char *cause = why_not_runnable(program, search_path_of(options));
  if (cause && !(options->each && strstr(program, "{}")))
    say("%s: %s; unless that changes before the job starts, it will fail", program, cause);
}

void submit_command(int argc, char **argv) {
  struct job job = new_job(parse_options(argc, argv));
  const struct options *options = &job.options;
  job.request = frame_begin("submit");
  add_request(&job.request, options);
  add_all(&job.request, "how", &options->how);
  if (options->each) add_items(&job.request, options->each);
  for (char **word = options->command; *word; word++) frame_add(&job.request, "argument", *word);

  struct frame answer = send_submission(&job);
  if (frame_is(&answer, "unqueued")) run_unqueued(options, &answer);
  if (!options->quiet) {
    FOR_EACH_VALUE(text, &answer, "message") say("%s", text);
    warn_unless_runnable(options);
  }
  FOR_EACH_VALUE(text, &answer, "line") {
    cleanup_free char *line = format("%s\n", text);
    if (!write_all(STDOUT_FILENO, line, strlen(line)))
      fail(EXIT_REFUSED, "%s is queued, but printing that failed: %m", text);
  }
  const char *status = frame_get(&answer, "status");
  _exit(status ? atoi(status) : 0);
}
