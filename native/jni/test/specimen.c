/* Real processes for the tests of java/linux.
 *
 *   specimen run|exec SOCKET COMMAND...   connects as the wrapper would, and runs COMMAND once a
 *                                         byte comes, with the socket as its input and output
 *   specimen hold MIB [MANNER]            holds memory: `shared` with three children, `vforked` with
 *                                         one, `hidden` (not dumpable) or `headless` (no first thread)
 *   specimen share MIB [FILE|segment]     touches shared memory: a file's, a new System V segment's or
 *                                         anonymous
 *   specimen hop                          forks and exits, over and over
 *   specimen widen                        lets a second thread run on every CPU
 *
 * The last four print "ready", and every one ends by itself if a test forgets it. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LIFE_SECONDS = 120 };

static int is(const char *word, const char *wanted) { return strcmp(word, wanted) == 0; }

static void *linger(void *unused) {
  (void)unused;
  sleep(LIFE_SECONDS);
  _exit(0);
}

static int announce(void *unused) {
  dprintf(1, "ready\n");
  linger(unused);
  return 0;
}

static void become_job(const char *path, char **command) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strncpy(address.sun_path, path, sizeof address.sun_path - 1);
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(fd, (struct sockaddr *)&address, sizeof address) < 0) err(125, "%s", path);
  char go;
  if (read(fd, &go, 1) != 1) exit(125);
  if (dup2(fd, 0) < 0 || dup2(fd, 1) < 0) err(125, "dup2");
  close(fd);
  execvp(command[0], command);
  err(127, "%s", command[0]);
}

static void supervise(const char *path, char **command) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (fork() == 0) become_job(path, command);
  alarm(LIFE_SECONDS);
  while (wait(NULL) > 0) continue;
}

static void hold(size_t mib, const char *manner) {
  volatile char *memory = malloc(mib << 20);
  for (size_t at = 0; at < mib << 20; at += 4096) memory[at] = 1;
  if (is(manner, "hidden")) prctl(PR_SET_DUMPABLE, 0);
  for (int children = is(manner, "shared") ? 3 : 0; children > 0; children--)
    if (fork() == 0) linger(NULL);
  if (is(manner, "vforked")) clone(announce, (char *)malloc(1 << 16) + (1 << 16), CLONE_VM | CLONE_VFORK, NULL);
  pthread_t thread;
  if (is(manner, "headless")) pthread_create(&thread, NULL, linger, NULL);
  dprintf(1, "ready\n");
  if (is(manner, "headless")) pthread_exit(NULL);
}

static void share(size_t mib, const char *name) {
  size_t size = mib << 20;
  volatile char *memory;
  if (is(name, "segment")) {
    int id = shmget(IPC_PRIVATE, size, 0600);
    memory = shmat(id, NULL, 0);
    shmctl(id, IPC_RMID, NULL);
  } else {
    int fd = *name ? open(name, O_RDWR | O_CREAT, 0600) : -1;
    if (*name && ftruncate(fd, (off_t)size) < 0) err(125, "%s", name);
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | (*name ? 0 : MAP_ANONYMOUS), fd, 0);
    close(fd);
  }
  for (size_t at = 0; at < size; at += 4096) memory[at] = 1;
  dprintf(1, "ready\n");
}

static void hop(void) {
  dprintf(1, "ready\n");
  for (time_t end = time(NULL) + LIFE_SECONDS; time(NULL) < end; setsid())
    if (fork() > 0) _exit(0);
  exit(0);
}

static void widen(void) {
  pthread_t thread;
  cpu_set_t every;
  memset(&every, 0xff, sizeof every);
  pthread_create(&thread, NULL, linger, NULL);
  pthread_setaffinity_np(thread, sizeof every, &every);
  dprintf(1, "ready\n");
}

int main(int argc, char **argv) {
  if (argc > 3 && is(argv[1], "run")) supervise(argv[2], argv + 3);
  else if (argc > 3 && is(argv[1], "exec")) become_job(argv[2], argv + 3);
  else if (argc > 2 && is(argv[1], "hold")) hold(strtoul(argv[2], NULL, 10), argc > 3 ? argv[3] : "");
  else if (argc > 2 && is(argv[1], "share")) share(strtoul(argv[2], NULL, 10), argc > 3 ? argv[3] : "");
  else if (argc == 2 && is(argv[1], "hop")) hop();
  else if (argc == 2 && is(argv[1], "widen")) widen();
  else errx(125, "see the top of specimen.c for its usage");
  linger(NULL);
}
