/* HTCondor's HOOK_PREPARE_JOB_BEFORE_TRANSFER: books the slot before a start is counted. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "htcondor.h"
#include "request.h"

/* Long enough for the slot's last job to be cleared away. */
#define WAIT "3s"

/* HTCondor returns the job to Idle. A lower code would hold it, though another node may run it. */
enum { TRY_ELSEWHERE = 300 };

static _Noreturn void ask(void) {
  static char *no_command[1];
  struct options options = {.wait = WAIT, .command = no_command};
  struct job job =
      htcondor_job("hook", options, read_ad("_CONDOR_MACHINE_AD"), read_ad("_CONDOR_JOB_AD"));
  request_slot(&job);
  _exit(0);
}

int main(void) {
  /* The starter writes the job's ad here, and takes a closed pipe for an error. */
  for (char unused[4096]; read(STDIN_FILENO, unused, sizeof unused) > 0;) continue;

  /* In a child, since every failure exits, and an exit status of its own would hold the job. */
  char *reason = mmap(NULL, FAILURE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int status = -1;
  pid_t child = reason == MAP_FAILED ? -1 : fork_waitable();
  if (child == 0) {
    failure_text = reason;
    ask();
  }
  if (child > 0 && waitpid(child, &status, 0) == child && status == 0) return 0;

  printf("HookStatusCode = %d\nHookStatusMessage = \"allot: ", TRY_ELSEWHERE);
  for (const char *at = child > 0 && *reason ? reason : "the hook could not ask the agent"; *at; at++)
    putchar(*at == '"' ? '\'' : *at == '\\' || *at == '\n' ? ' ' : *at);
  puts("\"");
  return 0;
}
