/* Preloaded into an agent, this kills it just before a step that no agent has yet died at. A step is
 * a call that changes a file, a cgroup, a process or what a client has heard; between two the agent
 * only reads, so dying there leaves the same state. Threads overlap, so a step is known by its text
 * and by how often that has come up in the round, and not by its place in the order.
 *
 * CRASH_PLAN names a file of 4096 zeros that outlives the agents. Its first byte is the number of
 * the round: the test sets it, a kill clears it, and 0 means that nothing is killed. */
#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { MOST_STEPS = 250 };

static struct plan {
  volatile unsigned char round;
  struct {
    uint32_t hash;
    int round, times_in_round, times_killed;
  } steps[MOST_STEPS];
} *plan;

__attribute__((constructor)) static void map_plan(void) {
  const char *path = getenv("CRASH_PLAN");
  int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (plan == MAP_FAILED) abort();
  close(fd);
}

/* Digits are left out, since they differ from job to job, and so is an exit file's token. */
static bool is_new(const char *text) {
  uint32_t hash = 1;
  for (const char *end = strstr(text, "/exits/"); *text && text != end; text++)
    hash = isdigit((unsigned char)*text) ? hash : hash * 31 + (uint32_t)*text;
  int i = 0;
  while (plan->steps[i].hash && plan->steps[i].hash != hash)
    if (++i == MOST_STEPS) abort();
  __typeof__(plan->steps[0]) *known = &plan->steps[i];
  if (known->round != plan->round) known->times_in_round = 0;
  known->hash = hash;
  known->round = plan->round;
  if (++known->times_in_round <= known->times_killed) return false;
  known->times_killed++;
  return true;
}

/* Waking the agent's own loop changes nothing, and one of a job's features is like another. */
static bool is_step(const char *object) {
  const char *job = strstr(object, "jobs/");
  const char *file = job ? strchr(job + strlen("jobs/"), '/') : NULL;
  return !strstr(object, "[eventfd]") && (!file || strcmp(file, "/.job.ad") == 0);
}

/* The object is what `fd` is open on, or `name`, or `name` in the directory `fd`. */
static void step(const char *call, int fd, const char *name) {
  static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
  if (!plan || !plan->round || fd == STDERR_FILENO) return;
  char link[32], opened[512] = "", text[1100];
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  if (fd >= 0 && readlink(link, opened, sizeof opened - 1) < 0) return;
  snprintf(text, sizeof text, "%s %s%s%.500s", call, opened, *opened && *name ? "/" : "", name);
  pthread_mutex_lock(&turn);
  if (plan->round && is_step(text) && is_new(text)) {
    dprintf(STDERR_FILENO, "\nkilled before %s\n", text);
    plan->round = 0;
    kill(getpid(), SIGKILL);
  }
  pthread_mutex_unlock(&turn);
}

int openat(int directory, const char *name, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  if (flags & O_CREAT) step("create", directory, name);
  return REAL(openat)(directory, name, flags, mode);
}

ssize_t write(int fd, const void *bytes, size_t size) {
  step("write", fd, "");
  return REAL(write)(fd, bytes, size);
}

/* SQLite's way to write. Each call is a part of a commit. */
ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset) {
  step("write", fd, "");
  return REAL(pwrite64)(fd, bytes, size, offset);
}

int fsync(int fd) {
  step("sync", fd, "");
  return REAL(fsync)(fd);
}

int mkdirat(int directory, const char *name, mode_t mode) {
  step("mkdir", directory, name);
  return REAL(mkdirat)(directory, name, mode);
}

int rename(const char *from, const char *to) {
  step("rename", -1, from);
  return REAL(rename)(from, to);
}

int unlink(const char *name) {
  step("remove", -1, name);
  return REAL(unlink)(name);
}

int unlinkat(int directory, const char *name, int flags) {
  step("remove", directory, name);
  return REAL(unlinkat)(directory, name, flags);
}

int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *cpus) {
  step("pin", -1, "a process");
  return REAL(sched_setaffinity)(pid, size, cpus);
}

long syscall(long number, ...) {
  va_list arguments;
  va_start(arguments, number);
  long word[6];
  for (int i = 0; i < 6; i++) word[i] = va_arg(arguments, long);
  va_end(arguments);
  if (number == SYS_bpf && (int)word[0] == BPF_PROG_ATTACH) step("attach", -1, "a filter");
  if (number == SYS_pidfd_send_signal) step("signal", -1, "a process");
  if (number == SYS_sched_setaffinity) step("pin", -1, "a process");
  return REAL(syscall)(number, word[0], word[1], word[2], word[3], word[4], word[5]);
}
