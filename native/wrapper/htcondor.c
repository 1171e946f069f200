#include "htcondor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "launch.h"

enum { AD_LIMIT = 16 << 20, LINE_LIMIT = 16 << 10 };

/* The startd looks at its policy every POLLING_INTERVAL, which is 5 s by default. */
enum { STARTD_PATIENCE_MS = 300000, PAUSE_MS = 100, RETRY_MS = 1000 };

static const char *value_in(const char *line, const char *name) {
  size_t length = strlen(name);
  if (strncasecmp(line, name, length) != 0) return NULL;
  const char *rest = line + length + strspn(line + length, " ");
  return *rest == '=' ? rest + 1 + strspn(rest + 1, " ") : NULL;
}

char *read_ad(const char *variable_name) {
  size_t size;
  char *ad = variable(variable_name) ? read_file(variable(variable_name), AD_LIMIT, &size) : NULL;
  if (!ad)
    fail(EXIT_REFUSED, "%s names no file that can be read; only HTCondor's starter can use this program",
         variable_name);
  char *kept = ad;
  for (const char *line = ad, *next; *line; line = next) {
    next = strchrnul(line, '\n');
    next += *next != '\0';
    if (next - line > LINE_LIMIT || value_in(line, "Environment")) continue;
    memmove(kept, line, (size_t)(next - line));
    kept += next - line;
  }
  *kept = '\0';
  return ad;
}

char *attribute_of(const char *ad, const char *name) {
  for (const char *line = ad, *end; *line; line = end + (*end != '\0')) {
    end = strchrnul(line, '\n');
    const char *value = value_in(line, name);
    if (!value) continue;
    int quotes = end - value >= 2 && *value == '"' && end[-1] == '"';
    return format("%.*s", (int)(end - value) - 2 * quotes, value + quotes);
  }
  return NULL;
}

struct job htcondor_job(const char *role, struct options options, const char *slot_ad,
                        const char *job_ad) {
  const char *socket = attribute_of(slot_ad, "AllotSocket");
  /* With a socket named, a missing agent is a refusal and never starts a personal one. */
  if (!socket) socket = variable_or("ALLOT_SOCKET", SYSTEM_SOCKET);
  options.quiet = true;
  setenv("ALLOT_SOCKET", socket, !variable("ALLOT_SOCKET"));
  struct job job = new_job(options);
  job.address.socket = socket;
  job.request = write_request(&options, job.token);
  frame_add(&job.request, "htcondor", role);
  frame_add(&job.request, "slot_ad", slot_ad);
  frame_add(&job.request, "job_ad", job_ad);
  return job;
}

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

/* The job chooses the signal with which HTCondor ends it, so it can be nearly any. */
static bool is_ended_within(long duration_ms) {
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
