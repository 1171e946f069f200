#include "finish.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "htcondor-ending.h"

enum { RETRY_MS = 100 };

/* systemd kills what is left 90 s after its SIGTERM. */
enum { LONGEST_SHUTDOWN_MS = 120000 };

/* Whether a submitted job ended with the machine, so that the next agent should run it again. */
static bool cut_short;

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
  struct rusage children;
  if (job->options.usage && getrusage(RUSAGE_CHILDREN, &children) == 0) {
    frame_add(&message, "usage", "yes");
    add_number(&message, "largest_process_mib", (int)((children.ru_maxrss + 1023) / 1024));
  }
  if (job->progress->failure[0]) frame_add(&message, "failure", job->progress->failure);
  add_number(&message, kind_of(status), number_of(status));
  return message;
}

/* Another name for the last job's file costs a fraction of what a new file does. */
static bool link_to_last(const char *path) {
  static char *last;
  bool linked = last && link(last, path) == 0;
  if (linked) utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
  free(last);
  last = format("%s", path);
  return linked;
}

/* The name says it all, so the agent need not open a user's file. See docs/state.md. */
static void leave_status(const struct job *job, int status, bool unanswered) {
  if (!job->progress->exit_directory[0] || cut_short) return;
  cleanup_free char *path = format("%s/1.%s.%s.%s.%d", job->progress->exit_directory,
                                   job->progress->number, job->token, kind_of(status),
                                   number_of(status));
  if (!unanswered && link_to_last(path)) return;
  /* Not followed if it is a link, and not waited for if it is a pipe. */
  cleanup_close int file = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  /* A submitted job that has finished must not run again after a power cut. */
  if (file >= 0 && unanswered && job->options.submitted) fsync(file);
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
    leave_status(job, status, true);
    if (others_run && !job->options.quiet)
      say("the command of job %s has ended; waiting for its other processes",
          job->progress->number);
    /* A second Ctrl-C should not cut a short wait, but must end a long one. */
    sigprocmask(SIG_SETMASK, callers_mask, NULL);
  }
  return frame_receive(answer, connection);
}

static int heed(const struct job *job, const struct frame *answer, int status) {
  FOR_EACH_VALUE(text, answer, "message") {
    if (!is(text, job->progress->failure)) say("%s", text);
  }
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
  if (heard && job->options.under_startd) await_startd(job, &answer);
  return heard ? heed(job, &answer, status) : status;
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
  if (job->options.submitted) {
    cut_short = (interruption.number == SIGTERM || interruption.number == SIGHUP) &&
                now_ms() - interruption.at_ms < LONGEST_SHUTDOWN_MS;
    leave_status(job, status, false);
  }
  bool by_itself = WIFEXITED(status) && !interruption.number;
  /* Only the agent can have such a job held, and only it knows why a signal came. */
  bool unfinished = job->options.under_startd && !interruption.number && was_cut_short(job);
  bool in_doubt =
      unfinished || (job->options.under_startd && !interruption.number && WIFSIGNALED(status));
  for (int tries = 0; !exchange(job, status, &message, &answer, callers_mask, by_itself); tries++) {
    if (tries == 0) leave_status(job, status, true);
    if (tries == (in_doubt ? RECONNECT_MS : BRIEF_WAIT_MS) / RETRY_MS) {
      if (unfinished)
        fail(EXIT_REFUSED, "job %s was cut short, and the agent at %s is down, so it will run again",
             job->progress->number, job->address.socket);
      if (!job->options.submitted)
        say("job %s has ended, but the agent at %s is down; the next one will free its slot",
            job->progress->number, job->address.socket);
      return status;
    }
    if (!in_doubt) {
      sleep_ms(RETRY_MS);
    } else if (is_ended_within(RETRY_MS)) {
      return status;
    }
  }
  reap_orphans();
  status = heed(job, &answer, status);
  bool ended_by_startd = interruption.number && !interruption.to_group;
  if (job->options.under_startd && !ended_by_startd) await_startd(job, &answer);
  return status;
}
