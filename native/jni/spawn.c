/* Child processes, started without a copy of the JVM. */
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "bridge.h"

static int spawn_with_input(pid_t *pid, const char *path, char **arguments, int input) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  int error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  if (!error) error = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  if (!error) error = posix_spawn(pid, path, &actions, &attributes, arguments, (char *[]){NULL});
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

NATIVE(jint, spawn, jint program, jbyteArray name_bytes, jbyteArray argument_bytes, jintArray descriptors) {
  STRING(name, name_bytes);
  STRING(argument, argument_bytes);
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", program);
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) return -errno;
  CLOSED_ON_RETURN int theirs = ends[1];
  pid_t pid;
  int error = spawn_with_input(&pid, path, (char *[]){name, argument, NULL}, theirs);
  jint pidfd = error ? -error : RESULT(syscall(SYS_pidfd_open, pid, 0));
  if (pidfd < 0) {
    close(ends[0]);
    if (!error && kill(pid, SIGKILL) == 0) TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return pidfd;
  }
  (*env)->SetIntArrayRegion(env, descriptors, 0, 2, (jint[]){pidfd, ends[0]});
  return pid;
}

NATIVE(jint, reap, jint pid) {
  int status;
  jint result = RESULT(waitpid(pid, &status, 0));
  return result < 0 ? result : status;
}
