/* HTCondor's STARTD_CRON, in the mode WaitForExit: passes on what the agent says, as it changes. */
#include <stdio.h>
#include <sys/prctl.h>

#include "address.h"
#include "frame.h"
#include "support.h"

/* A working agent speaks every few seconds, if only to say nothing. */
enum { SILENCE_MS = 20000, RETRY_MS = 250 };

static void end_ad(const struct address *address, bool update_collector) {
  printf("AllotSocket = \"%s\"\n- update:%s\n", address->socket, update_collector ? "true" : "false");
  if (fflush(stdout) != 0) fail(EXIT_REFUSED, "cannot write to the startd: %m");
}

/* Returns whether the agent said anything, and has not fallen silent since. */
static bool follow(const struct address *address, bool *closed) {
  cleanup_close int connection = try_connect(address);
  if (connection < 0) return false;
  cleanup_frame struct frame question = frame_begin("startd");
  cleanup_frame struct frame news = {0};
  frame_add(&question, "follow", "yes");
  frame_send(&question, connection);
  for (bool heard = false; readable_within(connection, SILENCE_MS); heard = true) {
    if (!frame_receive(&news, connection) || !frame_is(&news, "ok")) return heard;
    FOR_EACH_VALUE(line, &news, "line") puts(line);
    if (!frame_get(&news, "line")) continue;
    end_ad(address, frame_get(&news, "update") != NULL);
    *closed = false;
  }
  return false;
}

int main(int argc, char **argv) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const char *socket = argc > 1 ? argv[1] : variable_or("ALLOT_SOCKET", SYSTEM_SOCKET);
  struct address address = {NAMED_AGENT, socket, NULL};
  for (bool closed = false;;) {
    if (follow(&address, &closed)) continue;
    if (!closed) {
      printf("AllotReady = false\nAllotProblem = \"no agent answers at %s\"\n", address.socket);
      puts("AllotFreeCpus = 0\nAllotFreeMemory = 0\nAllotFreeDisk = 0\nAllotEndings = []");
      end_ad(&address, true);
      closed = true;
    }
    sleep_ms(RETRY_MS);
  }
}
