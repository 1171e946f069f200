#include "finish.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { RETRY_MS = 100 };

static struct frame write_finish(const struct job *job, int status) {
  struct frame message = frame_begin("finish");
  frame_add(&message, "job", job->progress->number);
  frame_add(&message, "token", job->token);
  if (job->options.usage) frame_add(&message, "usage", "yes");
  bool exited = WIFEXITED(status);
  cleanup_free char *number = format("%d", exited ? WEXITSTATUS(status) : WTERMSIG(status));
  frame_add(&message, exited ? "exit" : "signal", number);
  return message;
}

static bool exchange(const struct job *job, const struct frame *message, struct frame *answer,
                     const sigset_t *callers_mask) {
  cleanup_close int connection = try_connect(&job->address);
  if (connection < 0) return false;
  frame_send(message, connection);
  /* A second Ctrl-C should not cut the clean-up short, but must end a wait for a hung agent. */
  struct pollfd answered = {.fd = connection, .events = POLLIN};
  if (poll(&answered, 1, BRIEF_WAIT_MS) == 0) sigprocmask(SIG_SETMASK, callers_mask, NULL);
  return frame_receive(answer, connection);
}

static int heed(const struct frame *answer, int status) {
  FOR_EACH_VALUE(text, answer, "message") say("%s", text);
  /* The job has run, so a refusal at this point does not hide how it ended. */
  const char *replacement = frame_is(answer, "done") ? frame_get(answer, "status") : NULL;
  return replacement ? W_EXITCODE(atoi(replacement) & 0xff, 0) : status;
}

int finish_unstarted(const struct job *job, int status) {
  cleanup_close int connection = try_connect(&job->address);
  if (connection < 0) return status;
  cleanup_frame struct frame message = write_finish(job, status);
  cleanup_frame struct frame answer = {0};
  frame_send(&message, connection);
  struct pollfd answered = {.fd = connection, .events = POLLIN};
  bool heard = poll(&answered, 1, BRIEF_WAIT_MS) > 0 && frame_receive(&answer, connection);
  return heard ? heed(&answer, status) : status;
}

int finish(const struct job *job, int status, const sigset_t *callers_mask) {
  cleanup_frame struct frame message = write_finish(job, status);
  cleanup_frame struct frame answer = {0};
  for (int tries = 0; !exchange(job, &message, &answer, callers_mask); tries++) {
    if (tries == BRIEF_WAIT_MS / RETRY_MS) {
      say("job %s has ended, but the agent at %s is down; the next one will free its slot",
          job->progress->number, job->address.socket);
      return status;
    }
    sleep_ms(RETRY_MS);
  }
  return heed(&answer, status);
}
