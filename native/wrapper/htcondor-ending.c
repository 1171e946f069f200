#include "htcondor-ending.h"

#include <errno.h>
#include <unistd.h>

/* The startd looks at its policy every POLLING_INTERVAL, which is 5 s by default. */
enum { STARTD_PATIENCE_MS = 300000, PAUSE_MS = 100, RETRY_MS = 1000 };

void execute_for_startd(const struct job *job) {
  execvp(job->options.command[0], job->options.command);
  job->progress->exec_error = errno;
  failure_text = job->progress->failure;
  /* In HTCondor's own words, which sites' policies and users' scripts look for. */
  fail(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE,
       "Failed to execute '%s': (errno=%d: '%m')", job->options.command[0], errno);
}

static struct frame write_ending(const struct job *job, const struct frame *done) {
  static const char *const FIELDS[] = {"hold", "reason", "subcode"};
  struct frame ending = frame_begin("htcondor-ending");
  if (job->progress->exec_error) {
    frame_add(&ending, "hold", "yes");
    frame_add(&ending, "reason", job->progress->failure);
    frame_add(&ending, "subcode", format("%d", job->progress->exec_error));
    return ending;
  }
  for (size_t i = 0; i < COUNT(FIELDS); i++) {
    if (frame_get(done, FIELDS[i])) frame_add(&ending, FIELDS[i], frame_get(done, FIELDS[i]));
  }
  return ending;
}

bool was_cut_short(const struct job *job) {
  return job->progress->exec_error || access(job->progress->stop_file, F_OK) == 0;
}

/* The job chooses the signal with which HTCondor ends it, so it can be nearly any. */
bool is_ended_within(long duration_ms) {
  sigset_t ending;
  sigfillset(&ending);
  sigdelset(&ending, SIGCHLD);
  sigdelset(&ending, SIGCONT);
  sigdelset(&ending, SIGPIPE);
  sigprocmask(SIG_BLOCK, &ending, NULL);
  return sigtimedwait(&ending, NULL, &(struct timespec){duration_ms / 1000, duration_ms % 1000 * 1000000}) > 0;
}

void await_startd(const struct job *job, const struct frame *done) {
  const char *reason = job->progress->exec_error ? job->progress->failure : frame_get(done, "reason");
  if (!reason) return;
  cleanup_frame struct frame ending = write_ending(job, done);
  /* The agent publishes the ending for as long as the connection lasts. */
  for (int64_t give_up_at = now_ms() + STARTD_PATIENCE_MS; now_ms() < give_up_at;) {
    cleanup_close int connection = try_connect(&job->address);
    cleanup_frame struct frame answer = {0};
    if (connection >= 0) frame_send(&ending, connection);
    for (bool open = connection >= 0; open && now_ms() < give_up_at;) {
      if (is_ended_within(PAUSE_MS)) return;
      open = !readable_within(connection, 0) || frame_receive(&answer, connection);
    }
    if (is_ended_within(RETRY_MS)) return;
  }
  fail(EXIT_REFUSED, "HTCondor's PREEMPT has not acted on this, so the job will run again: %s", reason);
}
