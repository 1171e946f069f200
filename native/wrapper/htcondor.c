#include "htcondor.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "launch.h"

enum { AD_LIMIT = 16 << 20, LINE_LIMIT = 16 << 10 };

static const char *value_in(const char *line, const char *name) {
  size_t length = strlen(name);
  if (strncasecmp(line, name, length) != 0) return NULL;
  const char *rest = line + length + strspn(line + length, " ");
  return *rest == '=' ? rest + 1 + strspn(rest + 1, " ") : NULL;
}

char *read_ad(const char *variable_name) {
  size_t size;
  char *ad = variable(variable_name) ? read_file(variable(variable_name), AD_LIMIT, &size) : NULL;
  if (!ad)
    fail(EXIT_REFUSED, "%s names no file that can be read; only HTCondor's starter can use this program",
         variable_name);
  char *kept = ad;
  for (const char *line = ad, *next; *line; line = next) {
    next = strchrnul(line, '\n');
    next += *next != '\0';
    if (next - line > LINE_LIMIT || value_in(line, "Environment")) continue;
    memmove(kept, line, (size_t)(next - line));
    kept += next - line;
  }
  *kept = '\0';
  return ad;
}

char *attribute_of(const char *ad, const char *name) {
  for (const char *line = ad, *end; *line; line = end + (*end != '\0')) {
    end = strchrnul(line, '\n');
    const char *value = value_in(line, name);
    if (!value) continue;
    int quotes = end - value >= 2 && *value == '"' && end[-1] == '"';
    return format("%.*s", (int)(end - value) - 2 * quotes, value + quotes);
  }
  return NULL;
}

struct job htcondor_job(const char *role, struct options options, const char *slot_ad,
                        const char *job_ad) {
  const char *socket = attribute_of(slot_ad, "AllotSocket");
  /* With a socket named, a missing agent is a refusal and never starts a personal one. */
  if (!socket) socket = variable_or("ALLOT_SOCKET", SYSTEM_SOCKET);
  options.quiet = true;
  setenv("ALLOT_SOCKET", socket, !variable("ALLOT_SOCKET"));
  struct job job = new_job(options);
  job.address.socket = socket;
  job.request = write_request(&options, job.token);
  frame_add(&job.request, "htcondor", role);
  frame_add(&job.request, "slot_ad", slot_ad);
  frame_add(&job.request, "job_ad", job_ad);
  return job;
}
