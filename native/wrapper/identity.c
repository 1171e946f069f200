#include "identity.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/keyctl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support.h"

enum { IOPRIO_WHO_PROCESS = 1, IOPRIO_FOLLOWS_NICE = 0 };

static struct list shortfalls;

static int number(const struct frame *instructions, const char *key) {
  return atoi(frame_require(instructions, key));
}

static bool write_to(const char *path, const char *text) {
  cleanup_close int fd = open(path, O_WRONLY | O_CLOEXEC);
  return fd >= 0 && write_all(fd, text, strlen(text));
}

/* Else the wrapper would end with the agent's service, and the job with its wrapper. */
static void leave_agents_cgroup(const char *cgroup) {
  if (!cgroup) return;
  cleanup_free char *path = format("%s/cgroup.procs", cgroup);
  if (!write_to(path, "0")) fail(EXIT_REFUSED, "cannot join the cgroup %s: %m", cgroup);
}

/* Written with privilege, the score also becomes the lowest that the job may choose. */
static void give_up_oom_protection(void) {
  static const char path[] = "/proc/self/oom_score_adj";
  cleanup_free char *inherited = read_file(path, 16, NULL);
  if (!write_to(path, "0") && (!inherited || atoi(inherited) < 0))
    fail(EXIT_REFUSED, "cannot write %s: %m", path);
}

/* The JVM's own has every mapped file dumped too. */
static void take_core_filter(const char *digits) {
  cleanup_free char *number = format("0x%s", digits);
  if (*digits) write_to("/proc/self/coredump_filter", number);
}

static void take_limit(const char *text) {
  int resource;
  long long soft, hard;
  struct rlimit own;
  if (sscanf(text, "%d %lld %lld", &resource, &soft, &hard) != 3 || getrlimit(resource, &own) < 0)
    return; /* a limit that this kernel lacks */
  struct rlimit limit = {(rlim_t)soft, (rlim_t)hard};
  /* This one only advertises a slot's memory, and the submitter may have been in another slot. */
  if (resource == RLIMIT_RSS) limit = (struct rlimit){RLIM_INFINITY, RLIM_INFINITY};
  if (setrlimit(resource, &limit) == 0) return;
  if (errno == EPERM && limit.rlim_max > own.rlim_max) {
    limit.rlim_max = own.rlim_max;
    if (limit.rlim_cur > own.rlim_max) {
      limit.rlim_cur = own.rlim_max;
      if (resource != RLIMIT_RSS)
        list_add(&shortfalls, format("resource limit %d is the agent's %llu, below the submitter's",
                                     resource, (unsigned long long)own.rlim_max));
    }
    if (setrlimit(resource, &limit) == 0) return;
  }
  fail(EXIT_REFUSED, "cannot set resource limit %d: %m", resource);
}

/* A real-time policy is not passed on. */
static void take_priority(const struct frame *instructions) {
  int policy = number(instructions, "policy");
  if (policy != SCHED_BATCH && policy != SCHED_IDLE) policy = SCHED_OTHER;
  bool taken = setpriority(PRIO_PROCESS, 0, number(instructions, "nice")) == 0;
  if (sched_getscheduler(0) != policy)
    taken &= sched_setscheduler(0, policy, &(struct sched_param){0}) == 0;
  if (!taken) list_add(&shortfalls, "the job has the agent's priority, below the submitter's");
  syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_FOLLOWS_NICE);
}

static void take_groups(const struct frame *instructions) {
  cleanup_free gid_t *groups = NULL;
  size_t count = 0;
  FOR_EACH_VALUE(group, instructions, "group") {
    groups = resize(groups, (count + 1) * sizeof *groups);
    groups[count++] = (gid_t)atoi(group);
  }
  /* A user namespace may forbid the call, and then everyone in it has the same groups. */
  cleanup_free char *rule = read_file("/proc/self/setgroups", 16, NULL);
  if (!(rule && starts_with(rule, "deny")) && setgroups(count, groups) < 0)
    fail(EXIT_REFUSED, "cannot take the submitter's groups: %m");
}

/* setresuid does this too, unless the agent's service has SecureBits. */
static void drop_capabilities(void) {
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
  if (syscall(SYS_capset, &header, none) < 0) fail(EXIT_REFUSED, "cannot drop capabilities: %m");
}

static void forbid_tracing_and_dumps(void) {
  if (prctl(PR_SET_DUMPABLE, 0) < 0) fail(EXIT_REFUSED, "cannot forbid tracing: %m");
}

static void take_identity(const struct frame *instructions, uid_t uid) {
  gid_t gid = (gid_t)number(instructions, "gid");
  /* The kernel may lack auditing, or forbid a change. */
  cleanup_free char *login = format("%u", (unsigned)number(instructions, "login_uid"));
  write_to("/proc/self/loginuid", login);
  /* Made by root, the keyring takes none of the user's small quota of keys. */
  bool has_keyring = syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL) >= 0;
  if (!has_keyring && errno != ENOSYS && errno != EPERM)
    fail(EXIT_REFUSED, "cannot leave the agent's keyring: %m");
  take_groups(instructions);
  /* To these calls -1 means "as it is". */
  if (uid == (uid_t)-1 || gid == (gid_t)-1 || setresgid(gid, gid, gid) < 0 ||
      setresuid(uid, uid, uid) < 0)
    fail(EXIT_REFUSED, "cannot become user %u of group %u: %m", uid, gid);
  if (uid != 0) drop_capabilities();
  forbid_tracing_and_dumps(); /* again, since a change of user resets it */
  if (has_keyring)
    syscall(SYS_keyctl, KEYCTL_LINK, KEY_SPEC_USER_KEYRING, KEY_SPEC_SESSION_KEYRING);
}

struct list become_submitter(const struct frame *instructions) {
  uid_t uid = (uid_t)number(instructions, "uid");
  if (geteuid() != 0 && uid != geteuid())
    fail(EXIT_REFUSED, "only root's agent can start a job of user %u", uid);
  leave_agents_cgroup(frame_get(instructions, "cgroup"));
  give_up_oom_protection();
  take_priority(instructions);
  take_core_filter(frame_require(instructions, "core_filter"));
  /* The submitter's limits could have it dump core, into a file that it would open as root. */
  if (geteuid() == 0) forbid_tracing_and_dumps();
  FOR_EACH_VALUE(limit, instructions, "limit") take_limit(limit);
  umask((mode_t)number(instructions, "umask"));
  if (geteuid() == 0) take_identity(instructions, uid);

  struct list environment = {0};
  FOR_EACH_VALUE(assignment, instructions, "environment") list_add(&environment, assignment);
  if (environment.count) environ = (char **)environment.items;
  return shortfalls;
}
