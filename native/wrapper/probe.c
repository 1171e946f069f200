#include "probe.h"

#include <errno.h> /* program_invocation_name */
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

#define NAME "signal-probe"

/* A batch system signals its processes one by one, and may reach the probe after the wrapper. */
enum { LATE_SIGNAL_NS = 20000000, ANSWER_MS = 2000, LONGEST_COMMAND_LINE = 8 << 20, NOBODY = -1 };

/* Otherwise a signal to everything called allot would pass for one to the group. */
static void take_own_name(void) {
  size_t size;
  cleanup_free char *line = read_file("/proc/self/cmdline", LONGEST_COMMAND_LINE, &size);
  if (line && size > 0) {
    memset(program_invocation_name, 0, size);
    memcpy(program_invocation_name, NAME, size > strlen(NAME) ? strlen(NAME) : size - 1);
  }
  prctl(PR_SET_NAME, NAME);
}

static _Noreturn void answer_questions(int socket) {
  dup2(socket, STDIN_FILENO);
  close_from(STDIN_FILENO + 1);
  take_own_name();
  int number;
  while (read(STDIN_FILENO, &number, sizeof number) == sizeof number) {
    sigset_t only = only_signal(number);
    siginfo_t had;
    bool pending = sigtimedwait(&only, &had, &(struct timespec){0, LATE_SIGNAL_NS}) > 0;
    pid_t sender = pending ? had.si_pid : NOBODY;
    if (!write_all(STDIN_FILENO, &sender, sizeof sender)) break;
  }
  _exit(0);
}

struct probe probe_start(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0) return (struct probe){0};
  /* A fork with no exit signal, by which the agent tells the probe from the job's orphans. */
  pid_t pid = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
  if (pid == 0) {
    close(ends[0]);
    answer_questions(ends[1]);
  }
  close(ends[1]);
  if (pid < 0) close(ends[0]);
  return (struct probe){pid < 0 ? 0 : pid, ends[0]};
}

bool probe_has_had(struct probe *probe, const siginfo_t *received) {
  if (!probe->pid) return false;
  pid_t sender;
  if (send(probe->socket, &received->si_signo, sizeof(int), MSG_NOSIGNAL) > 0 &&
      readable_within(probe->socket, ANSWER_MS) && read(probe->socket, &sender, sizeof sender) > 0)
    return sender == received->si_pid;
  probe_stop(probe); /* its late answer would be taken for the next one */
  return false;
}

void probe_stop(struct probe *probe) {
  if (!probe->pid) return;
  close(probe->socket);
  kill(probe->pid, SIGKILL);
  waitpid(probe->pid, NULL, (int)__WCLONE);
  probe->pid = 0;
}
