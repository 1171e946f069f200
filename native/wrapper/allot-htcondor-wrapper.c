/* HTCondor's USER_JOB_WRAPPER: runs the job in the slot that the hook booked, or books one. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "environment.h"
#include "htcondor.h"
#include "launch.h"
#include "runnable.h"

#define LOCAL_UNIVERSE "12"

enum { PROC_FILE_BYTES = 8192, PLACEMENT_MS = 2000 };

static const char HELP[] =
    "Usage: allot-htcondor-wrapper COMMAND [ARGUMENT]...\n"
    "Runs an HTCondor job in a slot of allot's. `allot htcondor install` makes it the\n"
    "USER_JOB_WRAPPER; a site's own wrapper must end by executing it.\n";

static bool proc_file_has(pid_t pid, const char *name, const char *text) {
  size_t size;
  cleanup_free char *path = format("/proc/%d/%s", pid, name);
  cleanup_free char *found = read_file(path, PROC_FILE_BYTES, &size);
  return found && strstr(found, text);
}

/* On cgroup v1 a root starter moves us only after our exec, and would miss a child forked before
 * that. It is done when it next sleeps. */
static void await_placement(void) {
  if (!proc_file_has(getpid(), "cgroup", ":memory:") || !proc_file_has(getppid(), "status", "\nUid:\t0\t"))
    return;
  for (int64_t until = now_ms() + PLACEMENT_MS; now_ms() < until; sleep_ms(1)) {
    if (proc_file_has(getppid(), "status", "\nState:\tS")) return;
  }
}

int main(int argc, char **argv) {
  if (argc < 2) fail(EXIT_REFUSED, "this program is for HTCondor's USER_JOB_WRAPPER, and needs a command");
  if (is(argv[1], "--help")) return write_all(STDOUT_FILENO, HELP, sizeof HELP - 1) ? 0 : EXIT_REFUSED;
  refusal_file = variable("_CONDOR_WRAPPER_ERROR_FILE");
  const char *job_ad = read_ad("_CONDOR_JOB_AD"), *universe = attribute_of(job_ad, "JobUniverse");
  /* It runs beside the schedd, and HTCondor gives it no slot. */
  if (universe && is(universe, LOCAL_UNIVERSE)) execute(argv + 1);

  const char *slot_ad = read_ad("_CONDOR_MACHINE_AD");
  /* Either may have come with `getenv = true`, and was meant for the submitting machine. */
  unsetenv("CONDOR_SUBMIT_SPECS");
  unsetenv("CONDOR_REQUIREMENTS");
  /* Only a startd that follows the agent can hold a job, which is what the wrapper stays for. */
  bool followed = attribute_of(slot_ad, "AllotSocket") != NULL;
  struct options options = {.supervised = followed,
                            .under_startd = followed,
                            .wait = variable_or("ALLOT_HTCONDOR_WAIT", "30s"),
                            .command = argv + 1};
  struct job job = htcondor_job("wrapper", options, slot_ad, job_ad);
  job.options.kept = own_environment();
  if (variable("_CONDOR_JOB_PIDS")) frame_add(&job.request, "beside_job", "yes");
  if (followed) await_placement();
  start_job(&job);
}
