/* Processes, this one included. */
#include <grp.h>
#include <linux/kcmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "bridge.h"

enum { MASK_WORDS = CONSTANT(MASK_WORDS) };

NATIVE(jint, pidfdOpen, jint pid) { return RESULT(syscall(SYS_pidfd_open, pid, 0)); }

NATIVE(jint, pidfdSignal, jint pidfd, jint number) {
  return RESULT(syscall(SYS_pidfd_send_signal, pidfd, number, NULL, 0));
}

NATIVE(jint, compareMemory, jint pid, jint other) { return RESULT(syscall(SYS_kcmp, pid, other, KCMP_VM, 0, 0)); }

NATIVE(jint, getAffinity, jint thread, jlongArray mask) {
  jlong words[MASK_WORDS] = {0};
  jint size = RESULT(syscall(SYS_sched_getaffinity, thread, sizeof words, words));
  if (size < 0) return size;
  jint count = (size + 7) / 8;
  (*env)->SetLongArrayRegion(env, mask, 0, count, words);
  return count;
}

NATIVE(jint, setAffinity, jint thread, jlongArray mask) {
  jlong words[MASK_WORDS];
  jint count = smaller((*env)->GetArrayLength(env, mask), MASK_WORDS);
  (*env)->GetLongArrayRegion(env, mask, 0, count, words);
  return RESULT(syscall(SYS_sched_setaffinity, thread, (size_t)count * sizeof *words, words));
}

NATIVE(jint, groupList, jbyteArray name, jint gid, jintArray groups) {
  STRING(user, name);
  int count = (*env)->GetArrayLength(env, groups);
  jint *gids = (*env)->GetIntArrayElements(env, groups, NULL);
  if (!gids) return -ENOMEM;
  getgrouplist(user, (gid_t)gid, (gid_t *)gids, &count);
  (*env)->ReleaseIntArrayElements(env, groups, gids, 0);
  return count;
}

NATIVE(jint, pid) { return getpid(); }

NATIVE(jint, uid) { return (jint)geteuid(); }

NATIVE(jint, ticksPerSecond) { return (jint)sysconf(_SC_CLK_TCK); }

NATIVE(jlong, bootMillis) {
  struct timespec now = {0};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return (jlong)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

NATIVE(jint, raiseFileLimit) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) < 0) return -errno;
  limit.rlim_cur = limit.rlim_max;
  return RESULT(setrlimit(RLIMIT_NOFILE, &limit));
}

/* For the calling thread, and so for the processes that it starts. */
NATIVE(jint, unblockSignal, jint number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  return -pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

NATIVE(jint, stopIgnoring, jint number) {
  struct sigaction now;
  if (sigaction(number, NULL, &now) < 0) return -errno;
  return now.sa_handler == SIG_IGN && signal(number, SIG_DFL) == SIG_ERR ? -errno : 0;
}
