#include "finish.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RETRY_MS = 100 };

static const char *kind_of(int status) { return WIFEXITED(status) ? "exit" : "signal"; }

static int number_of(int status) {
  return WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
}

static void add_number(struct frame *message, const char *key, int number) {
  cleanup_free char *text = format("%d", number);
  frame_add(message, key, text);
}

static struct frame write_finish(const struct job *job, int status) {
  struct frame message = frame_begin("finish");
  frame_add(&message, "job", job->progress->number);
  frame_add(&message, "token", job->token);
  if (job->options.usage) frame_add(&message, "usage", "yes");
  add_number(&message, kind_of(status), number_of(status));
  return message;
}

/* The name says it all, so the agent need not open a user's file. See docs/state.md. */
static void leave_status(const struct job *job, int status) {
  if (!job->progress->exit_directory[0]) return;
  cleanup_free char *path = format("%s/1.%s.%s.%s.%d", job->progress->exit_directory,
                                   job->progress->number, job->token, kind_of(status),
                                   number_of(status));
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file >= 0) close(file);
}

/* Returns whether any orphan is still running. */
static bool reap_orphans(void) {
  pid_t pid;
  while ((pid = waitpid(-1, NULL, WNOHANG)) > 0) continue;
  return pid == 0;
}

static bool exchange(const struct job *job, int status, const struct frame *message,
                     struct frame *answer, const sigset_t *callers_mask, bool by_itself) {
  cleanup_close int connection = try_connect(&job->address);
  if (connection < 0) return false;
  frame_send(message, connection);
  for (int64_t waited = RETRY_MS; !readable_within(connection, RETRY_MS); waited += RETRY_MS) {
    bool others_run = reap_orphans();
    /* Our end tells the agent that the others may have had a SIGTERM, as from `kill %1`. */
    if (others_run && by_itself && !sigismember(callers_mask, SIGTERM)) {
      sigset_t term = only_signal(SIGTERM);
      sigprocmask(SIG_UNBLOCK, &term, NULL);
    }
    if (waited != BRIEF_WAIT_MS) continue;
    leave_status(job, status);
    if (others_run && !job->options.quiet)
      say("the command of job %s has ended; waiting for its other processes",
          job->progress->number);
    /* A second Ctrl-C should not cut a short wait, but must end a long one. */
    sigprocmask(SIG_SETMASK, callers_mask, NULL);
  }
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
  bool heard = readable_within(connection, BRIEF_WAIT_MS) && frame_receive(&answer, connection);
  return heard ? heed(&answer, status) : status;
}

int finish(const struct job *job, int status, struct interruption interruption,
           const sigset_t *callers_mask) {
  cleanup_frame struct frame message = write_finish(job, status);
  cleanup_frame struct frame answer = {0};
  if (interruption.number) {
    add_number(&message, interruption.to_group ? "group_signal" : "wrapper_signal",
               interruption.number);
    add_number(&message, "signal_age", (int)((now_ms() - interruption.at_ms) / 1000));
  }
  bool by_itself = WIFEXITED(status) && !interruption.number;
  for (int tries = 0; !exchange(job, status, &message, &answer, callers_mask, by_itself); tries++) {
    if (tries == 0) leave_status(job, status);
    if (tries == BRIEF_WAIT_MS / RETRY_MS) {
      say("job %s has ended, but the agent at %s is down; the next one will free its slot",
          job->progress->number, job->address.socket);
      return status;
    }
    sleep_ms(RETRY_MS);
  }
  reap_orphans();
  return heed(&answer, status);
}
