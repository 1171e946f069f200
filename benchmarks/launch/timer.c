/* Times commands from their start until they have exited and their cgroups are gone.
 *   timer [-r ROUNDS] [-i IDLE_MS] [-b BURST_MS] [-j JOBS] CANDIDATE...
 *   CANDIDATE:  NAME UID LEFTOVERS [VARIABLE=VALUE] COMMAND... ';'
 * Each round takes the candidates in a shuffled order. Each sleeps for IDLE_MS and runs once
 * ("idle NAME MS"), then runs again and again for BURST_MS ("busy NAME MS"). With -j it instead
 * runs JOBS times, two at once ("rate NAME JOBS_A_SECOND").
 * LEFTOVERS is a glob that must come to match nothing, or "-". In COMMAND, @ID@ is unique to a run
 * and @CPU@ is a CPU that the other launcher does not use. Any failure ends the measurement. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_CANDIDATES = 16, MAX_WORDS = 32, WORD_BYTES = 512, LAUNCHERS = 2 };
enum { CLEAN_UP_LIMIT_MS = 60000 };

/* The kernel's waits end on a tick, so a fixed sleep would start each run at the same point of one. */
enum { JITTER_US = 20000 };

struct candidate {
  const char *name, *leftovers;
  uid_t uid;
  char *variable, **command;
};

static int cpus[LAUNCHERS];
static FILE *results;

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void choose_cpus(void) {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) || CPU_COUNT(&mask) < LAUNCHERS)
    errx(1, "needs %d CPUs", LAUNCHERS);
  for (int cpu = 0, found = 0; found < LAUNCHERS; cpu++) {
    if (CPU_ISSET(cpu, &mask)) cpus[found++] = cpu;
  }
}

static bool has_leftovers(const struct candidate *candidate) {
  glob_t found;
  if (strcmp(candidate->leftovers, "-") == 0) return false;
  if (glob(candidate->leftovers, GLOB_NOSORT, NULL, &found) != 0) return false;
  globfree(&found);
  return true;
}

/* Raw system calls, since the C library's would act on the parent's threads after vfork. */
static bool become(uid_t uid) {
  return uid == getuid() ||
         (syscall(SYS_setgroups, 0, NULL) == 0 && syscall(SYS_setresgid, uid, uid, uid) == 0 &&
          syscall(SYS_setresuid, uid, uid, uid) == 0);
}

static char *fill_in(char *word, const char *key, long value, char *room) {
  const char *at = strstr(word, key);
  if (!at) return word;
  snprintf(room, WORD_BYTES, "%.*s%ld%s", (int)(at - word), word, value, at + strlen(key));
  return room;
}

static pid_t spawn(uid_t uid, char **words) {
  pid_t child = vfork();
  if (child != 0) return child;
  if (become(uid)) execv(words[0], words);
  _exit(127);
}

static pid_t start(const struct candidate *candidate, int launcher) {
  static char room[MAX_WORDS][WORD_BYTES];
  static long runs;
  char *words[MAX_WORDS + 1] = {0};
  long id = getpid() * 1000000L + ++runs;
  for (int i = 0; candidate->command[i]; i++) {
    words[i] = fill_in(candidate->command[i], "@ID@", id, room[i]);
    if (words[i] != room[i]) words[i] = fill_in(words[i], "@CPU@", cpus[launcher], room[i]);
  }
  pid_t child = spawn(candidate->uid, words);
  if (child < 0) err(1, "%s", candidate->name);
  return child;
}

/* Milliseconds for `jobs` runs, `width` at a time. */
static double measure(const struct candidate *candidate, int jobs, int width) {
  pid_t running[LAUNCHERS] = {0};
  double began = now_ms();
  for (int started = 0, done = 0; done < jobs; done++) {
    for (int i = 0; i < width && started < jobs; i++) {
      if (!running[i]) running[i] = start(candidate, i), started++;
    }
    int status;
    pid_t child = wait(&status);
    if (child < 0) err(1, "%s", candidate->name);
    if (status != 0) errx(1, "%s failed with wait status %#x", candidate->name, status);
    running[running[1] == child] = 0;
  }
  double ended = now_ms();
  while (has_leftovers(candidate)) {
    /* A fiftieth of the time so far: fine enough, and yet it leaves the CPUs to the clean-up. */
    usleep((useconds_t)((ended - began) / jobs * 20));
    ended = now_ms();
    if (ended - began > CLEAN_UP_LIMIT_MS + 1000.0 * jobs)
      errx(1, "%s left %s", candidate->name, candidate->leftovers);
  }
  return ended - began;
}

static int read_candidates(char **words, struct candidate *candidates) {
  int count = 0;
  while (*words) {
    char **end = words;
    while (*end && strcmp(*end, ";") != 0) end++;
    if (!*end || end - words < 4 || end - words > MAX_WORDS || count == MAX_CANDIDATES)
      errx(2, "bad candidate: %s", *words);
    *end = NULL;
    char *variable = words[3][0] == '/' ? NULL : words[3];
    candidates[count++] = (struct candidate){words[0], words[2], (uid_t)atol(words[1]), variable,
                                             words + (variable ? 4 : 3)};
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

static void take_turn(const struct candidate *candidate, int burst_ms, int jobs) {
  if (candidate->variable) putenv(candidate->variable);
  if (jobs > 0) {
    double taken_ms = measure(candidate, jobs, LAUNCHERS);
    fprintf(results, "rate %s %.3f\n", candidate->name, jobs * 1e3 / taken_ms);
    return;
  }
  fprintf(results, "idle %s %.3f\n", candidate->name, measure(candidate, 1, 1));
  for (double until = now_ms() + burst_ms; burst_ms > 0 && now_ms() < until;)
    fprintf(results, "busy %s %.3f\n", candidate->name, measure(candidate, 1, 1));
}

int main(int argc, char **argv) {
  int rounds = 1, idle_ms = 0, burst_ms = 0, jobs = 0;
  for (int option; (option = getopt(argc, argv, "+r:i:b:j:")) != -1;) {
    if (option == '?') errx(2, "the usage is at the top of timer.c");
    *(option == 'r' ? &rounds : option == 'i' ? &idle_ms : option == 'b' ? &burst_ms : &jobs) =
        atoi(optarg);
  }
  /* The results keep standard output to themselves. */
  results = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
  if (!results || !freopen("/dev/null", "w", stdout)) err(1, "standard output");

  struct candidate candidates[MAX_CANDIDATES];
  int count = read_candidates(argv + optind, candidates);
  choose_cpus();
  for (; rounds > 0; rounds--) {
    shuffle(candidates, count);
    for (int i = 0; i < count; i++) {
      if (idle_ms > 0) usleep((useconds_t)(idle_ms * 1000 + rand() % JITTER_US));
      take_turn(&candidates[i], burst_ms, jobs);
    }
  }
  return 0;
}
