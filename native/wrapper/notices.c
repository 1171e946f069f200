#include "notices.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include "support.h"

enum { LONGEST_NOTICE = 4096 };
static const struct timespec POLL_PERIOD = {0, 500000000};

static bool can_write(void) {
  struct pollfd out = {.fd = message_fd, .events = POLLOUT};
  return poll(&out, 1, 0) > 0 && out.revents == POLLOUT;
}

/* A failed write raises these, and a wrapper would pass them on to the job. */
static void discard_write_signals(void) {
  sigset_t raised = only_signal(SIGPIPE);
  sigaddset(&raised, SIGXFSZ);
  while (sigtimedwait(&raised, NULL, &(struct timespec){0}) > 0) continue;
}

/* On a terminal, a prompt or an editor has the cursor, and may have turned off "\n" to "\r\n". */
static void print_notice(const char *text, int length) {
  struct termios modes;
  bool terminal = !may_write_message && tcgetattr(message_fd, &modes) == 0;
  bool raw = terminal && !((modes.c_oflag & OPOST) && (modes.c_oflag & ONLCR));
  if (terminal) write_all(message_fd, "\a\r\n", 3);
  say("%.*s%s", length, text, raw ? "\r" : "");
  discard_write_signals();
}

void print_notices(const char *file, off_t *offset) {
  cleanup_close int notices = open(file, O_RDONLY | O_CLOEXEC);
  char text[LONGEST_NOTICE];
  ssize_t size;
  while (notices >= 0 && (size = pread(notices, text, sizeof text, *offset)) > 0 && can_write()) {
    const char *end = memchr(text, '\n', (size_t)size);
    if (!end && size < LONGEST_NOTICE) return; /* the rest is on its way */
    ssize_t length = end ? end - text : size;
    print_notice(text, (int)length);
    *offset += length + (end != NULL);
  }
}

void start_notice_printer(const char *file) {
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  pid_t job = getpid();
  /* With no exit signal, the command's wait() does not see it, nor is it named as left behind. */
  if (syscall(SYS_clone, 0, 0, 0, 0, 0) != 0) {
    sigprocmask(SIG_SETMASK, &before, NULL);
    return;
  }
  prctl(PR_SET_PDEATHSIG, SIGCHLD);
  prctl(PR_SET_NAME, "allot-notices");
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  close_from(STDERR_FILENO + 1);
  sigset_t death = only_signal(SIGCHLD);
  off_t offset = 0;
  do {
    print_notices(file, &offset);
    if (getppid() == job) sigtimedwait(&death, NULL, &POLL_PERIOD);
  } while (getppid() == job);
  print_notices(file, &offset); /* why it was stopped */
  _exit(0);
}
