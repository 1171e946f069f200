#include "request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "detach.h"
#include "personal.h"
#include "streams.h"
#include "subreaper.h"

enum { FIRST_PAUSE_MS = 10, LONGEST_PAUSE_MS = 250 };
enum { LONGEST_RETRY_MS = 5000 };
enum { SILENCE_STEP_MS = 3000, SILENCE_NOTICE_MS = 15000, SILENCE_LIMIT_MS = 120000 };

/* The time without an agent: before the first connection, or since one was lost. */
struct outage {
  int64_t give_up_at; /* 0 while there is none */
  int64_t pause_ms;
};

struct wait {
  struct outage outage;
  int64_t expires_at; /* the end of --wait; 0 if there is none, or the agent has not told it */
  int64_t put_off_at; /* when the agent first had no room for the request; 0 if it never did */
  int64_t retry_ms;
  bool was_runnable; /* whether an agent that put it off had found that it could run */
  bool unrunnable;   /* whether the agent now finds that it cannot */
  int losses;
  bool loss_reported;
  struct restarts restarts;
};

static bool refuses_to_wait(const struct job *job) {
  return job->options.wait && is(job->options.wait, "none");
}

/* A job that an agent has queued or put off waits for the next one as long as --wait allows. */
static bool is_waiting(const struct job *job, const struct wait *wait) {
  return (job->progress->number[0] || wait->put_off_at) && !refuses_to_wait(job);
}

/* A submission that went unanswered may be on the agent's disk. */
static bool may_be_queued(const struct job *job, const struct wait *wait) {
  return job->options.submitting && wait->losses > 0;
}

static const char *outcome_unanswered(const struct job *job) {
  return job->options.submitting ? "it is unknown whether the job was queued; `allot queue` will tell"
                                 : "the job was not run";
}

static void heed_timeout(const struct address *address, const struct wait *wait) {
  if (wait->expires_at && now_ms() >= wait->expires_at)
    fail(EXIT_NOT_NOW, "the time to wait ran out while the agent at %s was down", address->socket);
}

static int connect_to_agent(const struct job *job, struct wait *wait) {
  int connection = try_connect(&job->address);
  if (job->address.kind != PERSONAL_AGENT) return connection;
  if (connection >= 0) {
    if (!job->options.quiet) warn_of_unused_configuration(&job->address);
    return connection;
  }
  set_adoption(job, false);
  bool keeps_trying = is_waiting(job, wait) || may_be_queued(job, wait);
  connection = connect_starting_personal_agent(&job->address, job->options.quiet,
                                               keeps_trying ? &wait->restarts : NULL);
  set_adoption(job, true);
  return connection;
}

static _Noreturn void exit_refused(const struct frame *answer) {
  const char *status = frame_get(answer, "status"), *message = frame_get(answer, "message");
  fail(status ? atoi(status) : EXIT_REFUSED, "%s", message ? message : "the agent refused the job");
}

static void note_acceptance(const struct job *job, const struct frame *answer) {
  const char *number = frame_get(answer, "job");
  if (!number || !*number || strlen(number) >= sizeof job->progress->number)
    fail(EXIT_REFUSED, "the agent at %s gave the job no number", job->address.socket);
  if (frame_is(answer, "go")) empty_outputs(job);
  if (!job->options.quiet) {
    FOR_EACH_VALUE(notice, answer, "notice") say("%s", notice);
  }
  bool first = !job->progress->number[0];
  strcpy(job->progress->number, number);
  if (first && job->options.detach) release_foreground();
}

/* A working agent answers every request at once, if only with `waiting`. */
static void await_first_answer(const struct job *job, int connection, const struct wait *wait) {
  for (int silent_ms = SILENCE_STEP_MS; !readable_within(connection, SILENCE_STEP_MS);
       silent_ms += silent_ms <= SILENCE_LIMIT_MS ? SILENCE_STEP_MS : 0) {
    heed_timeout(&job->address, wait);
    if (silent_ms == SILENCE_NOTICE_MS && !job->options.quiet)
      say("the agent at %s has not answered yet", job->address.socket);
    if (silent_ms == SILENCE_LIMIT_MS && !is_waiting(job, wait))
      fail(EXIT_REFUSED, "the agent at %s gave no answer in %d minutes, so %s; "
           "it may be stopped or hung", job->address.socket, SILENCE_LIMIT_MS / 60000,
           outcome_unanswered(job));
  }
}

static void note_timeout(struct wait *wait, const struct frame *answer) {
  const char *timeout = frame_get(answer, "timeout_ms");
  if (timeout && !wait->expires_at) wait->expires_at = now_ms() + atoll(timeout);
}

/* The agent has no room for this user's request. Each pause is twice the one before. */
static void await_room(const struct job *job, struct wait *wait, const struct frame *answer) {
  const char *reason = frame_get(answer, "message");
  const char *runnable = frame_get(answer, "runnable");
  bool unrunnable = runnable ? is(runnable, "no") : wait->unrunnable;
  bool news = !wait->put_off_at || unrunnable != wait->unrunnable;
  if (news && reason && !job->options.quiet) say("waiting to join the queue: %s", reason);
  wait->unrunnable = unrunnable;
  wait->was_runnable |= runnable != NULL;
  if (!wait->put_off_at) {
    wait->put_off_at = now_ms();
    wait->retry_ms = atoll(frame_get(answer, "retry_ms"));
  }
  note_timeout(wait, answer);
  wait->outage = (struct outage){0};
  int64_t left = wait->expires_at ? wait->expires_at - now_ms() : LONGEST_RETRY_MS;
  if (left <= 0) exit_refused(answer);
  sleep_ms(wait->retry_ms < left ? wait->retry_ms : left);
  wait->retry_ms = 2 * wait->retry_ms < LONGEST_RETRY_MS ? 2 * wait->retry_ms : LONGEST_RETRY_MS;
}

static void send_request(const struct job *job, int connection, const struct wait *wait) {
  if (!wait->put_off_at) {
    frame_send(&job->request, connection);
    return;
  }
  cleanup_frame struct frame again = frame_copy(&job->request);
  cleanup_free char *waited = format("%lld", (long long)(now_ms() - wait->put_off_at));
  frame_add(&again, "waited_ms", waited);
  if (wait->was_runnable) frame_add(&again, "was_runnable", "yes");
  frame_send(&again, connection);
}

enum outcome { GRANTED, PUT_OFF, LOST };

/* Leaves the agent's last word in `answer`. */
static enum outcome converse(const struct job *job, int connection, struct wait *wait,
                             struct frame *answer) {
  send_request(job, connection, wait);
  await_first_answer(job, connection, wait);
  while (frame_receive(answer, connection)) {
    if (frame_is(answer, "refused") && frame_get(answer, "retry_ms")) return PUT_OFF;
    if (frame_is(answer, "refused")) exit_refused(answer);
    if (job->options.submitting && (frame_is(answer, "ok") || frame_is(answer, "unqueued")))
      return GRANTED;
    if (!frame_is(answer, "go") && !frame_is(answer, "waiting"))
      fail(EXIT_REFUSED, "%s is not the socket of an agent of this version", job->address.socket);
    note_acceptance(job, answer);
    if (frame_is(answer, "go")) return GRANTED;
    note_timeout(wait, answer);
    wait->outage = (struct outage){0};
  }
  return LOST;
}

static void note_loss(const struct job *job, struct wait *wait) {
  if (refuses_to_wait(job) && !wait->expires_at) wait->expires_at = now_ms() + BRIEF_WAIT_MS;
  if (wait->losses++ == 0) {
    wait->outage = (struct outage){0};
    /* No news: an idle personal agent left just as we called. */
    if (job->address.kind == PERSONAL_AGENT && !job->progress->number[0]) return;
  }
  if (!wait->loss_reported && !job->options.quiet)
    say("lost the agent at %s; waiting for it to come back", job->address.socket);
  wait->loss_reported = true;
}

static _Noreturn void give_up(const struct job *job, const struct wait *wait, int error) {
  const struct address *address = &job->address;
  if (error == EACCES && !may_be_queued(job, wait))
    fail(EXIT_REFUSED, "cannot reach the agent at %s: %s", address->socket, strerror(error));
  if (wait->losses > 0)
    fail(EXIT_REFUSED, "the agent at %s did not come back in %d minutes; %s",
         address->socket, RECONNECT_MS / 60000, outcome_unanswered(job));
  fail(EXIT_REFUSED, "no agent listens at %s, so the job was not %s; %s", address->socket,
       job->options.submitting ? "queued" : "run",
       address->kind == SYSTEM_AGENT ? "`allot doctor` says how to start it"
                                     : "start one there, or correct ALLOT_SOCKET");
}

static void pause_or_give_up(const struct job *job, struct wait *wait, int error) {
  struct outage *outage = &wait->outage;
  int64_t now = now_ms();
  if (!outage->give_up_at)
    *outage = (struct outage){now + (wait->losses ? RECONNECT_MS : BRIEF_WAIT_MS), FIRST_PAUSE_MS};
  heed_timeout(&job->address, wait);
  if (now >= outage->give_up_at && !is_waiting(job, wait)) give_up(job, wait, error);
  sleep_ms(outage->pause_ms);
  outage->pause_ms *= 2;
  if (outage->pause_ms > LONGEST_PAUSE_MS) outage->pause_ms = LONGEST_PAUSE_MS;
}

struct frame request_slot(const struct job *job) {
  /* The agent that spawned a wrapper, or admitted HTCondor's job, is waited for as if lost. */
  struct wait wait = {.losses = job->options.submitted || job->options.under_startd};
  struct frame answer = {0};
  for (;;) {
    cleanup_close int connection = connect_to_agent(job, &wait);
    int error = connection < 0 ? errno : 0;
    enum outcome outcome = connection < 0 ? LOST : converse(job, connection, &wait, &answer);
    if (outcome == GRANTED) return answer;
    if (outcome == PUT_OFF) {
      await_room(job, &wait, &answer);
    } else {
      /* A job that was put off holds no connection, but has had an agent to lose all the same. */
      if (connection >= 0 || (wait.put_off_at && !wait.losses)) note_loss(job, &wait);
      pause_or_give_up(job, &wait, error);
    }
  }
}
