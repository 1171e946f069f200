#include "starter.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "detach.h"
#include "frame.h"
#include "launch.h"
#include "runnable.h"
#include "submit.h"

enum { MOST_CAPTURED = 1 << 16 };

static bool needs_starter(const char *const *word) {
  if (!*word || !is(*word, "agent")) return *word && is(*word, "submit");
  while (*++word && (*word)[0] == '-' && !is(*word, "--")) {
    bool value_follows = !strchr(*word, '=') && !is(*word, "--personal");
    if (value_follows && !*++word) return false;
  }
  return *word && (!is(*word, "--") || word[1]);
}

/* Each job's wrapper keeps this command line, where NAME=VALUE may set an environment. */
static void wipe_definitions(const char *const *word) {
  for (; *word; word++) {
    char *equals = strchr(*word, '=');
    if (equals) wipe(equals + 1);
  }
}

/* Takes on the request's directory and variables, and returns its arguments. */
static struct list enter(const struct frame *request) {
  const char *directory = frame_get(request, "directory");
  if (directory && chdir(directory) < 0) fail(EXIT_REFUSED, "cannot enter %s: %m", directory);
  FOR_EACH_VALUE(name, request, "unset") unsetenv(name);
  FOR_EACH_VALUE(assignment, request, "set") putenv((char *)assignment);
  struct list words = {0};
  FOR_EACH_VALUE(word, request, "argument") list_add(&words, word);
  if (!words.count) fail(EXIT_REFUSED, "the starter was given no command");
  return words;
}

static _Noreturn void become_command(const struct frame *request) {
  char **command = (char **)enter(request).items;
  require_runnable(command[0], getenv("PATH"));
  execute(command);
}

/* With no exec, so that the job's variables are at no moment in a command line. */
static _Noreturn void become_wrapper(const struct frame *request) {
  struct list words = enter(request);
  struct options options = parse_options((int)words.count, (char **)words.items);
  if (frame_is(request, "run")) launch(options);
  _exit(0); /* "check" asks for no more than the parsing */
}

static void add_captured(struct frame *answer, const char *key, int fd) {
  static char text[MOST_CAPTURED];
  ssize_t size = pread(fd, text, sizeof text, 0);
  frame_add_bytes(answer, key, text, size > 0 ? (size_t)size : 0);
}

static void run_wrapper(const struct frame *request, int channel) {
  cleanup_close int number = memfd_create("number", MFD_CLOEXEC);
  cleanup_close int messages = memfd_create("messages", MFD_CLOEXEC);
  pid_t child = number < 0 || messages < 0 ? -1 : fork_waitable();
  if (child == 0) {
    close(channel);
    number_fd = number;
    message_fd = messages;
    become_wrapper(request);
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0) fail(EXIT_REFUSED, "cannot start a job: %m");

  cleanup_frame struct frame answer = frame_begin(status == 0 ? "ok" : "refused");
  add_captured(&answer, "job", number);
  add_captured(&answer, "message", messages);
  frame_send(&answer, channel);
}

/* In a child, whose failure has told the user why. */
static void relay_submission(int channel) {
  cleanup_frame struct frame message = {0};
  if (!frame_receive_for_sending(&message, channel)) _exit(0);
  pid_t child = fork_waitable();
  if (child == 0) {
    struct frame answer = submit_message(message);
    frame_forward(&answer, channel);
    _exit(0);
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0) fail(EXIT_REFUSED, "cannot submit: %m");
  if (status == 0) return;
  cleanup_frame struct frame refusal = frame_begin("refused");
  cleanup_free char *code = format("%d", WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_REFUSED);
  frame_add(&refusal, "status", code);
  frame_send(&refusal, channel);
}

static _Noreturn void serve(int channel) {
  struct frame request = {0};
  while (frame_receive(&request, channel)) {
    if (frame_is(&request, "exec")) become_command(&request);
    if (frame_is(&request, "relay")) {
      relay_submission(channel);
    } else {
      run_wrapper(&request, channel);
    }
  }
  _exit(0);
}

struct list fork_starter(const char *const *arguments) {
  struct list java_flags = {0};
  if (!needs_starter(arguments)) return java_flags;
  int ends[2];
  pid_t starter;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ||
      (starter = fork_waitable()) < 0)
    fail(EXIT_REFUSED, "cannot fork: %m");
  if (starter == 0) {
    close(ends[0]);
    wipe_definitions(arguments);
    serve(ends[1]);
  }
  close(ends[1]);
  fcntl(ends[0], F_SETFD, 0);
  list_add(&java_flags, format("-Dallot.starter.fd=%d", ends[0]));
  list_add(&java_flags, format("-Dallot.starter.pid=%d", starter));
  return java_flags;
}
