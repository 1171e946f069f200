/* Unix sockets, and waiting for descriptors. */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "bridge.h"

#ifndef SO_PEERPIDFD
#define SO_PEERPIDFD 77
#endif

NATIVE(jint, socket) { return RESULT(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)); }

struct binding {
  int fd;
  mode_t mode;
  struct sockaddr_un address;
  jint result;
};

/* Only the umask sets a socket file's first mode, so this thread takes one of its own. */
static void *bind_with_mode(void *argument) {
  struct binding *binding = argument;
  if (unshare(CLONE_FS) == 0) umask(~binding->mode & 0777);
  binding->result =
      RESULT(bind(binding->fd, (struct sockaddr *)&binding->address, sizeof binding->address));
  return NULL;
}

NATIVE(jint, bind, jint fd, jbyteArray path, jint mode) {
  struct binding binding = {.fd = fd, .mode = (mode_t)mode, .address.sun_family = AF_UNIX};
  jint error = copy_string(env, path, binding.address.sun_path, sizeof binding.address.sun_path);
  pthread_t thread;
  if (!error) error = -pthread_create(&thread, NULL, bind_with_mode, &binding);
  if (error) return error;
  pthread_join(thread, NULL);
  return binding.result;
}

NATIVE(jint, connect, jint fd, jbyteArray path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  jint error = copy_string(env, path, address.sun_path, sizeof address.sun_path);
  return error ? error : RESULT(connect(fd, (struct sockaddr *)&address, sizeof address));
}

NATIVE(jint, listen, jint fd, jint backlog) { return RESULT(listen(fd, backlog)); }

NATIVE(jint, accept, jint listener, jintArray credentials) {
  jint fd = RESULT(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (fd < 0) return fd;
  struct ucred peer;
  socklen_t size = sizeof peer;
  jint result = RESULT(getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size));
  if (result < 0) {
    close(fd);
    return result;
  }
  (*env)->SetIntArrayRegion(env, credentials, 0, 2, (jint[]){peer.pid, (jint)peer.uid});
  return fd;
}

/* The kernel makes every pidfd close-on-exec. */
NATIVE(jint, peerPidfd, jint fd) {
  int pidfd;
  socklen_t size = sizeof pidfd;
  jint result = RESULT(getsockopt(fd, SOL_SOCKET, SO_PEERPIDFD, &pidfd, &size));
  return result < 0 ? result : pidfd;
}

NATIVE(jint, peerGroups, jint fd, jintArray groups) {
  struct ucred peer;
  socklen_t size = sizeof peer;
  if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0) return -errno;
  size = (socklen_t)(((size_t)(*env)->GetArrayLength(env, groups) - 1) * sizeof(gid_t));
  jint *gids = (*env)->GetIntArrayElements(env, groups, NULL);
  if (!gids) return -ENOMEM;
  gids[0] = (jint)peer.gid;
  jint result = RESULT(getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, gids + 1, &size));
  (*env)->ReleaseIntArrayElements(env, groups, gids, 0);
  return result < 0 ? result : 1 + (jint)(size / sizeof(gid_t));
}

NATIVE(jint, eventfd) { return RESULT(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)); }

NATIVE(jint, epollCreate) { return RESULT(epoll_create1(EPOLL_CLOEXEC)); }

NATIVE(jint, epollControl, jint epoll, jint operation, jint fd, jint events, jlong token) {
  struct epoll_event event = {.events = (uint32_t)events, .data.u64 = (uint64_t)token};
  return RESULT(epoll_ctl(epoll, operation, fd, &event));
}

/* The two waits return 0 when interrupted, since repeating them would restart the timeout. */
NATIVE(jint, epollWait, jint epoll, jlongArray tokens, jint timeout) {
  enum { BATCH = 256 };
  struct epoll_event events[BATCH];
  jlong ready[BATCH];
  int count = epoll_wait(epoll, events, smaller((*env)->GetArrayLength(env, tokens), BATCH), timeout);
  if (count < 0) return errno == EINTR ? 0 : -errno;
  for (int i = 0; i < count; i++) ready[i] = (jlong)events[i].data.u64;
  (*env)->SetLongArrayRegion(env, tokens, 0, count, ready);
  return count;
}

NATIVE(jint, poll, jint fd, jint events, jint timeout) {
  int count = poll(&(struct pollfd){.fd = fd, .events = (short)events}, 1, timeout);
  return count >= 0 ? count : errno == EINTR ? 0 : -errno;
}
