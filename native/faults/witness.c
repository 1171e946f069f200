/* A job that checks its own grant. It locks a byte of a shared file for each CPU, device and unit of
 * memory that it has. The kernel drops those locks only when the job's last process dies, so one
 * that is taken shows a double grant, whatever was killed meanwhile.
 *
 *   witness NAME MILLISECONDS [orphan]    -1 lasts until its input ends; `orphan` leaves a child
 *   witness --filters                     lists the ids of the machine's BPF programs
 *
 * WITNESS_DIRECTORY has the files `locks` and `log`, WITNESS_MEMORY is the machine's MiB, and
 * WITNESS_LEVELS names what the kernel must hold: any of cgroup, memory and devices. */
#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { UNIT_MIB = 128, TURN = 0, FIRST_DEVICE = 1, FIRST_UNIT = 100, FIRST_CPU = 1000 };

/* The ids of the resource Port, which are also the names of its nodes in WITNESS_DIRECTORY. */
static const char *const DEVICES[] = {"left", "right"};

static const char *name;
static int log_fd, locks_fd;

static const char *variable(const char *key) { return getenv(key) ? getenv(key) : ""; }

static bool must_hold(const char *what) { return strstr(variable("WITNESS_LEVELS"), what); }

static void require(bool holds, const char *violation) {
  if (!holds) dprintf(log_fd, "violation %s, job %s: %s\n", name, variable("ALLOT_JOB"), violation);
}

static int open_in(const char *directory, const char *file, int flags) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", directory, file);
  return open(path, flags);
}

static const char *read_in(const char *directory, const char *file) {
  static char text[4096];
  int fd = open_in(directory, file, O_RDONLY);
  ssize_t size = read(fd, text, sizeof text - 1);
  text[size > 0 ? size : 0] = '\0';
  close(fd);
  return text;
}

static bool lock(int command, short type, int byte) {
  return fcntl(locks_fd, command, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) == 0;
}

static bool take(int byte) { return lock(F_OFD_SETLK, F_WRLCK, byte); }

static void check_cpus(void) {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  require(CPU_COUNT(&cpus) == atoi(variable("CORES")), "it is not held to its number of CPUs");
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (CPU_ISSET(cpu, &cpus)) require(take(FIRST_CPU + cpu), "another job has one of its CPUs");
  }
}

/* Jobs take turns, so units can only come free during a search. */
static void check_memory(void) {
  long long mib = atoll(variable("MEMORY")), wanted = mib / UNIT_MIB;
  require(wanted > 0, "it was told of no memory");
  lock(F_OFD_SETLKW, F_WRLCK, TURN);
  for (int unit = 0; wanted > 0 && unit < atoi(variable("WITNESS_MEMORY")) / UNIT_MIB; unit++)
    wanted -= take(FIRST_UNIT + unit);
  lock(F_OFD_SETLK, F_UNLCK, TURN);
  require(wanted == 0, "other jobs have some of its memory");
  if (must_hold("memory"))
    require(atoll(read_in(variable("ALLOT_CGROUP"), "memory.max")) == mib << 20, "no memory limit");
}

static void check_devices(void) {
  for (int i = 0; i < (int)(sizeof DEVICES / sizeof *DEVICES); i++) {
    bool held = strstr(variable("_CONDOR_AssignedPort"), DEVICES[i]);
    if (held) require(take(FIRST_DEVICE + i), "another job has one of its devices");
    if (!must_hold("devices")) continue;
    /* The nodes have no driver, so an open that passes the filter fails in another way. */
    bool denied = open_in(variable("WITNESS_DIRECTORY"), DEVICES[i], O_RDONLY) < 0 && errno == EPERM;
    require(held != denied, "its device filter is wrong");
  }
}

static void check_cgroup(void) {
  char own[32];
  snprintf(own, sizeof own, "%d\n", getpid());
  if (must_hold("cgroup"))
    require(strcmp(read_in(variable("ALLOT_CGROUP"), "job/cgroup.procs"), own) == 0,
            "it is not alone in its cgroup");
}

static long bpf(int command, union bpf_attr *request) {
  return syscall(SYS_bpf, command, request, sizeof *request);
}

static void log_filters(void) {
  __u32 ids[64];
  union bpf_attr request;
  memset(&request, 0, sizeof request);
  request.query.target_fd = (__u32)open(variable("ALLOT_CGROUP"), O_DIRECTORY);
  request.query.attach_type = BPF_CGROUP_DEVICE;
  request.query.prog_ids = (unsigned long)ids;
  request.query.prog_cnt = sizeof ids / sizeof *ids;
  if (bpf(BPF_PROG_QUERY, &request) < 0) return;
  for (__u32 i = 0; i < request.query.prog_cnt; i++) dprintf(log_fd, "filter %u\n", ids[i]);
}

static int list_filters(void) {
  union bpf_attr request;
  memset(&request, 0, sizeof request);
  for (; bpf(BPF_PROG_GET_NEXT_ID, &request) == 0; request.start_id = request.next_id)
    printf("%u\n", request.next_id);
  return 0;
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "--filters") == 0) return list_filters();
  log_fd = open_in(variable("WITNESS_DIRECTORY"), "log", O_WRONLY | O_APPEND);
  locks_fd = open_in(variable("WITNESS_DIRECTORY"), "locks", O_WRONLY);
  if (argc < 3 || log_fd < 0 || locks_fd < 0) return 2;
  name = argv[1];
  check_cgroup();
  check_cpus();
  check_memory();
  check_devices();
  log_filters();
  dprintf(log_fd, "ran %s\n", name);
  dprintf(STDOUT_FILENO, "running %s\n", variable("ALLOT_JOB"));
  if (argc > 3 && fork() == 0) {
    signal(SIGTERM, SIG_IGN); /* so that only a kill ends it */
    return pause();
  }
  int millis = atoi(argv[2]);
  poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, millis < 0, millis);
  return 0;
}
