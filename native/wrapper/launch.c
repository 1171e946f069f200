#include "launch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "command.h"
#include "detach.h"
#include "environment.h"
#include "supervise.h"

enum { FILE_LIMIT = 1 << 20, SHOWN_COMMAND_BYTES = 4096 };

static const char *choose_token(void) {
  static char token[33];
  size_t length = sizeof token - 1;
  if (getrandom(token, length, 0) != (ssize_t)length)
    fail(EXIT_REFUSED, "cannot get random bytes: %m");
  for (size_t i = 0; i < length; i++) token[i] = "0123456789abcdef"[token[i] & 15];
  return token;
}

static void add_if_present(struct frame *request, const char *key, const char *value) {
  if (value) frame_add(request, key, value);
}

static void add_file(struct frame *request, const char *path) {
  size_t size;
  cleanup_free char *bytes = read_file(path, FILE_LIMIT + 1, &size);
  if (!bytes) fail(EXIT_REFUSED, "cannot read the submit file %s: %m", path);
  if (size > FILE_LIMIT)
    fail(EXIT_REFUSED, "%s is over 1 MiB, the limit for a submit file; is it one?", path);
  frame_add_bytes(request, "file", bytes, size);
  frame_add(request, "file_name", path);
}

static void add_command(struct frame *request, char **command) {
  for (size_t left = SHOWN_COMMAND_BYTES; *command && left > 0; command++) {
    size_t length = strnlen(*command, left - 1);
    frame_add_bytes(request, "argument", *command, length);
    left -= length + 1;
  }
}

void add_request(struct frame *request, const struct options *options) {
  if (options->file) add_file(request, options->file);
  add_if_present(request, "specs", variable("CONDOR_SUBMIT_SPECS"));
  add_if_present(request, "requirements", variable("CONDOR_REQUIREMENTS"));
  for (size_t i = 0; i < options->request.count; i++)
    frame_add(request, "option", options->request.items[i]);
}

struct frame write_request(const struct options *options, const char *token) {
  struct frame request = frame_begin("request");
  frame_add(&request, "token", token);
  frame_add(&request, "supervised", options->supervised ? "yes" : "no");
  add_if_present(&request, "wait", options->wait);
  add_request(&request, options);
  add_command(&request, options->command);
  if (request.size > FRAME_LIMIT) fail(EXIT_REFUSED, "the request is over 2 MiB; shorten it");
  return request;
}

void describe_job(struct options *options, const struct frame *description) {
  struct list command = {0};
  FOR_EACH_VALUE(word, description, "argument") list_add(&command, word);
  if (!command.count) fail(EXIT_REFUSED, "the agent gave the job no command");
  options->command = (char **)command.items;
  options->description = description;
  options->clear_environment |= frame_get(description, "clear_environment") != NULL;
  FOR_EACH_VALUE(assignment, description, "set") list_add(&options->environment, assignment);
}

struct job new_job(struct options options) {
  static struct progress unshared;
  plug_standard_descriptors(O_CLOEXEC);
  forget_ended_job();
  struct job job = {.options = options, .address = choose_address(), .progress = &unshared};
  if (job.address.kind == PERSONAL_AGENT) secure_personal_directories();
  job.token = choose_token();
  return job;
}

struct progress *share_progress(void) {
  struct progress *progress =
      mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (progress == MAP_FAILED) fail(EXIT_REFUSED, "cannot map a page: %m");
  return progress;
}

void launch(struct options options) {
  struct job job = new_job(options);
  job.request = write_request(&options, job.token);
  start_job(&job);
}

void start_job(struct job *job) {
  if (!job->options.supervised) become_job(job);

  job->progress = share_progress();
  if (job->options.detach) detach(job);
  supervise(job);
}
