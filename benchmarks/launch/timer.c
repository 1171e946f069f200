/* Times commands from their start until they have exited and their cgroups are gone.
 *   timer ROUNDS IDLE_MS LEFTOVERS (NAME UID COMMAND... ';')...
 * Each round runs every command once, in a shuffled order, each after IDLE_MS of sleep.
 * LEFTOVERS is a glob that must match nothing. Prints one line a run: NAME MILLISECONDS. */
#define _GNU_SOURCE
#include <err.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_CANDIDATES = 16, CLEAN_UP_LIMIT_MS = 20000 };

struct candidate {
  const char *name;
  uid_t uid;
  char **command;
};

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool matches(const char *pattern) {
  glob_t found;
  if (glob(pattern, GLOB_BRACE, NULL, &found) != 0) return false;
  globfree(&found);
  return true;
}

/* Raw system calls, since the C library's would act on the parent's threads after vfork. */
static bool become(uid_t uid) {
  return uid == getuid() ||
         (syscall(SYS_setgroups, 0, NULL) == 0 && syscall(SYS_setresgid, uid, uid, uid) == 0 &&
          syscall(SYS_setresuid, uid, uid, uid) == 0);
}

static pid_t start(const struct candidate *candidate) {
  pid_t child = vfork();
  if (child != 0) return child;
  if (become(candidate->uid)) execv(candidate->command[0], candidate->command);
  _exit(127);
}

static double measure(const struct candidate *candidate, const char *leftovers) {
  double began = now_ms();
  pid_t child = start(candidate);
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0) err(1, "%s", candidate->name);
  double ended = now_ms();
  if (status != 0) errx(1, "%s failed with wait status %#x", candidate->name, status);
  while (matches(leftovers)) {
    usleep(500);
    ended = now_ms();
    if (ended - began > CLEAN_UP_LIMIT_MS) errx(1, "%s left %s", candidate->name, leftovers);
  }
  return ended - began;
}

static int read_candidates(char **words, struct candidate *candidates) {
  int count = 0;
  while (*words) {
    char **end = words;
    while (*end && strcmp(*end, ";") != 0) end++;
    if (!*end || end - words < 3 || count == MAX_CANDIDATES) errx(2, "bad command: %s", *words);
    *end = NULL;
    candidates[count++] = (struct candidate){words[0], (uid_t)atol(words[1]), words + 2};
    words = end + 1;
  }
  return count;
}

static void shuffle(struct candidate *candidates, int count) {
  for (int i = count - 1; i > 0; i--) {
    int other = rand() % (i + 1);
    struct candidate swapped = candidates[i];
    candidates[i] = candidates[other];
    candidates[other] = swapped;
  }
}

int main(int argc, char **argv) {
  if (argc < 4) errx(2, "usage: timer ROUNDS IDLE_MS LEFTOVERS (NAME UID COMMAND... ';')...");
  struct candidate candidates[MAX_CANDIDATES];
  int count = read_candidates(argv + 4, candidates), idle_ms = atoi(argv[2]);
  for (int rounds = atoi(argv[1]); rounds > 0; rounds--) {
    shuffle(candidates, count);
    for (int i = 0; i < count; i++) {
      if (idle_ms > 0) usleep((useconds_t)idle_ms * 1000);
      printf("%s %.3f\n", candidates[i].name, measure(&candidates[i], argv[3]));
    }
  }
  return 0;
}
