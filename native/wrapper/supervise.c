#include "supervise.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "finish.h"
#include "notices.h"
#include "redirect.h"
#include "relay.h"
#include "subreaper.h"

/* The shortest jobs end before this, and so pay nothing for a probe. */
static const struct timespec PROBE_DELAY = {0, 15000000};
static const struct timespec DELIVERY_DELAY = {1, 0};
enum { LATE_SHUTDOWN_NS = 200000000 };

/* Leaves every signal blocked here, and the caller's mask and dispositions in the child. */
static pid_t fork_job(const struct job *job, sigset_t *callers_mask) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, callers_mask);
  job->progress->adoption_wanted = true;
  update_adoption(job->progress);

  pid_t wrapper = getpid(), child = fork_waitable();
  if (child < 0) fail(EXIT_REFUSED, "cannot fork: %m");
  if (child > 0) return child;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != wrapper) _exit(EXIT_REFUSED);
  /* Its `kill 0` must not reach the wrapper, which would take that for a shutdown or an eviction. */
  if (job->options.submitted || job->options.under_startd) setpgid(0, 0);
  sigprocmask(SIG_SETMASK, callers_mask, NULL);
  become_job(job);
}

/* So that a pipe ends when the job closes it. Standard error stays, for messages. */
static void let_go_of_descriptors(void) {
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  close_from(STDERR_FILENO + 1);
  message_fd = STDERR_FILENO;
}

/* Reaps orphans too. True once the job has ended. */
static bool reap(struct relay *relay, int *status) {
  pid_t pid;
  while ((pid = waitpid(-1, status, WNOHANG | WUNTRACED | WCONTINUED)) > 0) {
    if (pid != relay->job) continue;
    if (WIFEXITED(*status) || WIFSIGNALED(*status)) return true;
    relay->stopped_by = WIFSTOPPED(*status) ? WSTOPSIG(*status) : 0;
  }
  return false;
}

/* A job that stands still takes no signal, so Ctrl-C or timeout(1) would never end it. */
static void cancel_if_suspended(const struct job *job, int signal_number) {
  cleanup_close int connection = try_connect(&job->address);
  if (connection < 0) return;
  cleanup_free char *reason = format("it could not take signal %d while suspended", signal_number);
  cleanup_frame struct frame message = frame_begin("cancel");
  frame_add(&message, "job", job->progress->number);
  frame_add(&message, "constraint", "JobStatus == 7");
  frame_add(&message, "reason", reason);
  frame_send(&message, connection);
  /* The agent drops a message whose sender has hung up. */
  (void)readable_within(connection, BRIEF_WAIT_MS);
}

static int await_end(const struct job *job, struct relay *relay) {
  sigset_t all;
  sigfillset(&all);
  off_t notices_printed = 0;
  bool unchecked = false; /* whether an interruption may have yet to be delivered */
  for (bool probed = job->options.submitted;;) {
    siginfo_t received;
    int status;
    bool started = job->progress->started;
    bool timed = !probed && (started || !job->progress->wake_at_start);
    const struct timespec *limit = timed ? &PROBE_DELAY : unchecked ? &DELIVERY_DELAY : NULL;
    if (sigtimedwait(&all, &received, limit) < 0) {
      if (limit == &DELIVERY_DELAY) {
        unchecked = false;
        if (interruption_is_pending(relay)) cancel_if_suspended(job, relay->interruption.number);
      }
      if (timed && started) relay->probe = probe_start();
      probed |= timed && started;
      job->progress->wake_at_start = true;
      continue;
    }
    if (received.si_signo != SIGCHLD) relay_signal(relay, &received);
    /* A submitted job's wrapper is signalled by a shutdown, and HTCondor's by its startd. */
    unchecked |= received.si_signo == relay->interruption.number && started &&
                 !job->options.submitted && !job->options.under_startd;
    if (reap(relay, &status)) return status;
    /* The agent sends SIGCHLD when it has added one. */
    if (job->progress->started) print_notices(job->progress->notice_file, &notices_printed);
    update_adoption(job->progress);
    if (relay->stopped_by) relay_stop(relay);
  }
}

/* A shutdown signals one process after another, and may reach the job before its wrapper. */
static void note_late_shutdown(struct relay *relay, int status) {
  sigset_t signals = only_signal(SIGTERM);
  sigaddset(&signals, SIGHUP);
  int cause = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
  struct timespec wait = {0, cause == SIGTERM || cause == SIGHUP ? LATE_SHUTDOWN_NS : 0};
  int number = sigtimedwait(&signals, NULL, &wait);
  if (number > 0) relay->interruption = (struct interruption){number, false, now_ms()};
}

void end_like(int status) {
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  prctl(PR_SET_DUMPABLE, 0); /* our core would overwrite the job's */
  suffer_signal(WTERMSIG(status));
  _exit(128 + WTERMSIG(status)); /* process 1 cannot signal itself */
}

static bool may_be_agents_doing(int status) {
  return WIFSIGNALED(status) && (WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGKILL);
}

static int see_to_end(const struct job *job, struct relay *relay, const sigset_t *callers_mask) {
  if (job->options.description) redirect_messages(job);
  int status = await_end(job, relay);
  probe_stop(&relay->probe);
  if (job->progress->started) {
    if (job->options.submitted) {
      note_late_shutdown(relay, status);
    } else {
      reclaim_terminal(relay->job);
    }
    return finish(job, status, relay->interruption, callers_mask);
  }
  bool unexplained = job->progress->number[0] && may_be_agents_doing(status);
  return unexplained ? finish_unstarted(job, status) : status;
}

void supervise(const struct job *job) {
  sigset_t callers_mask;
  struct relay relay = {.job = fork_job(job, &callers_mask)};
  let_go_of_descriptors();
  keep_state_from_ageing(&job->address);
  end_like(see_to_end(job, &relay, &callers_mask));
}

void supervise_and_stay(const struct job *job) {
  sigset_t callers_mask;
  struct relay relay = {.job = fork_job(job, &callers_mask)};
  message_fd = STDERR_FILENO;
  int status = see_to_end(job, &relay, &callers_mask);
  bool has_children = waitpid(-1, NULL, WNOHANG) >= 0;
  if (!job->progress->started || relay.interruption.number || has_children) end_like(status);
  sigprocmask(SIG_SETMASK, &callers_mask, NULL);
}
