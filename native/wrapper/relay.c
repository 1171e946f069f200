#include "relay.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

static bool is_terminal_access(int number) { return number == SIGTTIN || number == SIGTTOU; }

static bool is_stop(int number) { return number == SIGTSTP || is_terminal_access(number); }

static bool terminal_sent_to_group(const siginfo_t *received) {
  int number = received->si_signo;
  if (received->si_code != SI_KERNEL) return false;
  /* A hang-up goes to the session's leader alone. */
  if (number == SIGHUP || number == SIGCONT) return getsid(0) != getpid();
  return number == SIGINT || number == SIGQUIT || number == SIGWINCH || is_stop(number);
}

/* An interactive shell, or timeout(1), leaves the wrapper's process group for one of its own. */
static bool leads_group(pid_t job) { return getpgid(job) == job; }

static char *read_of_process(pid_t pid, const char *file) {
  cleanup_free char *path = format("/proc/%d/%s", pid, file);
  return read_file(path, 1 << 20, NULL);
}

/* systemd signals a whole cgroup, which holds the probe but not a job that has been moved. */
static bool missed_by_systemd(pid_t sender, pid_t job) {
  cleanup_free char *name = read_of_process(sender, "comm");
  if (name ? !is(name, "systemd\n") : sender != 1) return false;
  cleanup_free char *ours = read_of_process(getpid(), "cgroup");
  cleanup_free char *jobs = read_of_process(job, "cgroup");
  return !ours || !jobs || !is(ours, jobs);
}

static bool program_sent_to_group(struct relay *relay, const siginfo_t *received) {
  int number = received->si_signo;
  /* Stopping and continuing can be repeated, and cancel each other in the probe. */
  if (is_stop(number) || number == SIGCONT) return false;
  if (!probe_has_had(&relay->probe, received) || received->si_code != SI_USER) return false;
  if (missed_by_systemd(received->si_pid, relay->job)) return false;
  /* A repeat that the probe has merged with this one, as timeout(1) sends. */
  sigset_t only = only_signal(number);
  if (number < SIGRTMIN) sigtimedwait(&only, NULL, &(struct timespec){0});
  return true;
}

/* A blocked signal arrives even if it is ignored, as SIGHUP is under nohup. */
static bool asks_to_end(int number) {
  struct sigaction inherited;
  return (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM) &&
         sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN;
}

void relay_signal(struct relay *relay, const siginfo_t *received) {
  int number = received->si_signo;
  if (is_stop(number) || number == SIGCONT) relay->stop_asked = number != SIGCONT;
  bool from_terminal = terminal_sent_to_group(received);
  bool to_group = program_sent_to_group(relay, received) || from_terminal;
  if (asks_to_end(number)) relay->interruption = (struct interruption){number, to_group, now_ms()};
  /* `kill 0` in the job has reached the job already. */
  if (received->si_code == SI_USER && received->si_pid == relay->job) return;

  if ((from_terminal || number == SIGCONT) && leads_group(relay->job)) {
    killpg(relay->job, number);
  } else if (received->si_code == SI_QUEUE) {
    sigqueue(relay->job, number, received->si_value);
  } else if (!to_group || getpgid(relay->job) != getpgrp()) {
    kill(relay->job, number);
  }
}

bool interruption_is_pending(const struct relay *relay) {
  static const char field[] = "\nShdPnd:";
  cleanup_free char *status = read_of_process(relay->job, "status");
  const char *mask = status ? strstr(status, field) : NULL;
  return mask && (strtoull(mask + strlen(field), NULL, 16) >> (relay->interruption.number - 1) & 1);
}

void suffer_signal(int number) {
  sigset_t only = only_signal(number);
  signal(number, SIG_DFL);
  kill(getpid(), number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  sigprocmask(SIG_BLOCK, &only, NULL);
}

static int open_terminal(void) { return open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC); }

static bool move_foreground(int terminal, pid_t from, pid_t to) {
  return terminal >= 0 && tcgetpgrp(terminal) == from && tcsetpgrp(terminal, to) == 0;
}

static bool continue_is_pending(void) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT);
}

void relay_stop(struct relay *relay) {
  cleanup_close int terminal = open_terminal();
  int number = relay->stopped_by;
  /* Unwrapped, the job would have led the foreground group, so it may have the terminal. */
  if (is_terminal_access(number) && leads_group(relay->job) &&
      move_foreground(terminal, getpgrp(), relay->job)) {
    relay->stopped_by = 0;
    killpg(relay->job, SIGCONT);
    return;
  }

  /* Whoever stops the job alone, like a debugger, will continue it alone: we must keep running. */
  bool held_terminal = terminal >= 0 && tcgetpgrp(terminal) == relay->job;
  bool for_terminal = relay->stop_asked || held_terminal || (terminal >= 0 && is_stop(number));
  if (!for_terminal || continue_is_pending()) return;
  suffer_signal(number);
  relay->stopped_by = 0;
  if (held_terminal) move_foreground(terminal, getpgrp(), relay->job);
}

void reclaim_terminal(pid_t job) {
  cleanup_close int terminal = open_terminal();
  if (terminal >= 0) move_foreground(terminal, job, getpgrp());
}
