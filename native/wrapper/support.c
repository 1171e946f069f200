#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int message_fd = STDERR_FILENO;
bool (*may_write_message)(void);
const char *refusal_file;
char *failure_text;

void close_pointed_to(int *fd) {
  int saved = errno;
  if (*fd >= 0) close(*fd);
  errno = saved;
}

void free_pointed_to(void *pointer) { free(*(void **)pointer); }

static _Noreturn void out_of_memory(void) {
  static const char text[] = "allot: out of memory\n";
  write_all(message_fd, text, sizeof text - 1);
  _exit(EXIT_REFUSED);
}

/* One write, so that the lines of parallel wrappers do not mix. */
static void write_message(const char *copy, const char *pattern, va_list arguments) {
  cleanup_free char *text = NULL;
  if (vasprintf(&text, pattern, arguments) < 0) out_of_memory();
  cleanup_free char *line = format("allot: %s\n", text);
  cleanup_close int fd = copy ? open(copy, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
  if (fd >= 0) write_all(fd, line, strlen(line));
  if (!may_write_message || may_write_message()) write_all(message_fd, line, strlen(line));
}

void say(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  write_message(NULL, pattern, arguments);
  va_end(arguments);
}

void fail(int status, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  if (failure_text) {
    va_list copy;
    va_copy(copy, arguments);
    vsnprintf(failure_text, FAILURE_BYTES, pattern, copy);
    va_end(copy);
  }
  bool refused = status == EXIT_REFUSED || status == EXIT_NOT_NOW;
  write_message(refused ? refusal_file : NULL, pattern, arguments);
  va_end(arguments);
  _exit(status);
}

char *format(const char *pattern, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, pattern);
  if (vasprintf(&text, pattern, arguments) < 0) out_of_memory();
  va_end(arguments);
  return text;
}

void *resize(void *memory, size_t size) {
  memory = realloc(memory, size);
  if (!memory) out_of_memory();
  return memory;
}

void list_add(struct list *list, const char *item) {
  list->items = resize(list->items, (list->count + 2) * sizeof *list->items);
  list->items[list->count++] = item;
  list->items[list->count] = NULL;
}

const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

const char *variable_or(const char *name, const char *otherwise) {
  const char *value = variable(name);
  return value ? value : otherwise;
}

bool is(const char *text, const char *other) { return strcmp(text, other) == 0; }

bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

void wipe(char *text) { memset(text, 0, strlen(text)); }

char *read_file(const char *path, size_t limit, size_t *size) {
  cleanup_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  return fd < 0 ? NULL : read_rest(fd, limit, size);
}

char *read_rest(int fd, size_t limit, size_t *size) {
  char *bytes = resize(NULL, limit + 1);
  size_t used = 0;
  ssize_t got;
  while ((got = read(fd, bytes + used, limit - used)) > 0) used += (size_t)got;
  if (got < 0) {
    free(bytes);
    return NULL;
  }
  bytes[used] = '\0';
  if (size) *size = used;
  return bytes;
}

bool write_all(int fd, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t written = write(fd, (const char *)bytes + done, size - done);
    if (written < 0) return false;
    done += (size_t)written;
  }
  return true;
}

bool readable_within(int fd, int duration_ms) {
  return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, duration_ms) != 0;
}

bool same_file(const char *one, const char *other) {
  struct stat a, b;
  return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

void plug_standard_descriptors(int open_flags) {
  struct pollfd standard[] = {{.fd = 0}, {.fd = 1}, {.fd = 2}};
  poll(standard, COUNT(standard), 0);
  for (int fd = 0; fd < (int)COUNT(standard); fd++) {
    if (standard[fd].revents & POLLNVAL && open("/dev/null", O_RDWR | open_flags) != fd)
      fail(EXIT_REFUSED, "cannot open /dev/null: %m");
  }
}

void close_from(int first) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, first, ~0U, 0) == 0) return;
#endif
  /* Before Linux 5.9. The size of the descriptor table is far below the limit on open files. */
  cleanup_free char *status = read_file("/proc/self/status", 4096, NULL);
  const char *table_size = status ? strstr(status, "FDSize:") : NULL;
  long end = table_size ? strtol(table_size + strlen("FDSize:"), NULL, 10) : sysconf(_SC_OPEN_MAX);
  for (int fd = first; fd < end; fd++) close(fd);
}

pid_t fork_waitable(void) {
  static bool caller_ignores;
  caller_ignores |= signal(SIGCHLD, SIG_DFL) == SIG_IGN;
  pid_t child = fork();
  if (child == 0 && caller_ignores) signal(SIGCHLD, SIG_IGN);
  return child;
}

void reset_signals(void) {
  /* Through the kernel, since glibc keeps two numbers to itself, which posix_spawn ignores. */
  static const unsigned long DEFAULT_ACTION[4];
  for (int number = 1; number < NSIG; number++)
    syscall(SYS_rt_sigaction, number, DEFAULT_ACTION, NULL, NSIG / 8);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

sigset_t only_signal(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  return only;
}

int64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void sleep_ms(int64_t duration) {
  if (duration > 0) poll(NULL, 0, (int)duration);
}
