#include "environment.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

/* Each lists, as NAME=VALUE between spaces, what allot set. A value changed since is the user's. */
#define ASSIGNED "ALLOT_ASSIGNED" /* these hold for as long as the job runs */
#define HINTS "ALLOT_HINTS"       /* these are chosen afresh for each job */

static void remove_variables(bool (*doomed)(const char *entry, const char *text),
                             const char *text) {
  char **kept = environ;
  for (char **entry = environ; *entry; entry++) {
    if (!doomed(*entry, text)) *kept++ = *entry;
  }
  *kept = NULL;
}

/* Even a cleared environment keeps the way back to the agent, for sub-slots. */
static bool does_not_locate_agent(const char *entry, const char *unused) {
  (void)unused;
  return !starts_with(entry, "ALLOT_SOCKET=") && !starts_with(entry, "ALLOT_RUNTIME_DIR=");
}

static void assign(const char *assignment) {
  if (putenv((char *)assignment) != 0) fail(EXIT_REFUSED, "cannot set %s: %m", assignment);
}

static bool is_listed(const char *entry, const char *list) {
  size_t length = strlen(entry);
  for (const char *found = list; length && (found = strstr(found, entry)); found++) {
    if ((found == list || found[-1] == ' ') && (!found[length] || found[length] == ' '))
      return true;
  }
  return false;
}

/* An option that allot put before the user's own is listed with its comma, and only it goes. */
static void remove_prepended(const char *list) {
  for (char **entry = environ; *entry; entry++) {
    const char *comma = strchr(*entry, ',');
    if (!comma) continue;
    cleanup_free char *head = format("%.*s", (int)(comma + 1 - *entry), *entry);
    if (is_listed(head, list))
      *entry = format("%.*s=%s", (int)strcspn(head, "="), head, comma + 1);
  }
}

static void remove_listed(const char *list_name) {
  const char *list = variable(list_name);
  if (list) {
    remove_variables(is_listed, list);
    remove_prepended(list);
  }
  unsetenv(list_name);
}

static void assign_and_list(const char *assignment, const char *list_name) {
  assign(assignment);
  const char *list = variable(list_name);
  cleanup_free char *longer = list ? format("%s %s", list, assignment) : format("%s", assignment);
  if (setenv(list_name, longer, 1) < 0) fail(EXIT_REFUSED, "cannot set %s: %m", list_name);
}

/* In a container that shows none of the agent's files, the job may still be running. */
void forget_ended_job(void) {
  const char *features = variable(ASSIGNED) ? variable("JOBFEATURES") : NULL;
  if (!features || access(features, F_OK) == 0 || errno != ENOENT) return;
  cleanup_free char *path = format("%s", features);
  if (access(dirname(path), F_OK) < 0) return;
  remove_listed(ASSIGNED);
  remove_listed(HINTS);
}

/* The present value of the variable in NAME=VALUE, or NULL. */
static const char *present_value(const char *assignment) {
  cleanup_free char *name = format("%.*s", (int)strcspn(assignment, "="), assignment);
  return getenv(name);
}

/* Its positive number, or the first of a list such as OpenMP's 4,2. Otherwise 0. */
static long present_count(const char *assignment) {
  const char *value = present_value(assignment);
  if (!value) return 0;
  char after = value[strspn(value, "0123456789")];
  return after == '\0' || after == ',' ? strtol(value, NULL, 10) : 0;
}

static long stated_count(const char *assignment) {
  const char *equals = strchr(assignment, '=');
  return equals ? strtol(equals + 1, NULL, 10) : 0;
}

/* Whether the variable holds a positive count, or fraction, that is no larger than its cap. */
static bool is_within(const char *assignment) {
  const char *stated = strchr(assignment, '='), *value = present_value(assignment);
  if (!stated || !strchr(stated, '.')) {
    long count = present_count(assignment);
    return count > 0 && count <= stated_count(assignment);
  }
  double fraction = value ? strtod(value, NULL) : 0;
  return fraction > 0 && fraction <= strtod(stated + 1, NULL);
}

static bool has_same_name(const char *entry, const char *assignment) {
  return strncmp(entry, assignment, strcspn(assignment, "=") + 1) == 0;
}

/* OLD=NEW: the value of OLD goes to NEW. */
static void rename_variable(const char *names, const struct options *options) {
  for (size_t i = 0; i < options->kept.count; i++) {
    if (has_same_name(options->kept.items[i], names)) return;
  }
  const char *value = present_value(names), *equals = strchr(names, '=');
  if (!value || !equals) return;
  if (*value) {
    assign(format("%s=%s", equals + 1, value));
    if (!options->quiet)
      say("%.*s would hide the job's limit, so it is passed on as %s", (int)(equals - names), names,
          equals + 1);
  }
  remove_variables(has_same_name, names);
}

/* NAME=OPTION:NUMBER. The last mention in a list counts, so it goes behind a larger number. */
static void add_option(const char *assignment) {
  const char *rest = present_value(assignment), *equals = strchr(assignment, '=');
  if (!rest || !*rest || !equals) {
    assign_and_list(assignment, HINTS);
    return;
  }
  const char *option = equals + 1;
  cleanup_free char *key = format("%.*s", (int)strcspn(option, ":") + 1, option);
  const char *own = strstr(rest, key);
  if (own && strtod(own + strlen(key), NULL) > strtod(option + strlen(key), NULL)) {
    int name_length = (int)(equals - assignment);
    assign_and_list(format("%.*s=%s,%s", name_length, assignment, rest, option), HINTS);
  } else {
    const char *whole = format("%s,%s", assignment, rest);
    assign_and_list(format("%s,", assignment), HINTS);
    assign(whole);
  }
}

static void apply_hints(const struct options *options, const struct frame *go) {
  FOR_EACH_VALUE(hint, go, "cap") {
    if (!is_within(hint)) assign_and_list(hint, HINTS);
  }
  FOR_EACH_VALUE(hint, go, "unset_above") {
    if (present_count(hint) > stated_count(hint)) remove_variables(has_same_name, hint);
  }
  FOR_EACH_VALUE(hint, go, "raise") {
    long count = present_count(hint);
    if (count > 0 && count < stated_count(hint)) assign_and_list(hint, HINTS);
  }
  FOR_EACH_VALUE(hint, go, "default") {
    if (!present_value(hint)) assign_and_list(hint, HINTS);
  }
  FOR_EACH_VALUE(names, go, "rename") rename_variable(names, options);
  FOR_EACH_VALUE(hint, go, "prepend") add_option(hint);
}

/* So that a job finds its agent from any directory, unless the path would not fit a socket. */
static void anchor_socket_path(void) {
  const char *path = variable("ALLOT_SOCKET");
  cleanup_free char *here = path && path[0] != '/' ? getcwd(NULL, 0) : NULL;
  if (here && strlen(here) + 1 + strlen(path) < sizeof((struct sockaddr_un){0}).sun_path)
    assign(format("ALLOT_SOCKET=%s/%s", here, path));
}

static void apply_options(const struct options *options) {
  anchor_socket_path();
  remove_listed(HINTS);
  unsetenv(ASSIGNED);
  if (options->clear_environment) remove_variables(does_not_locate_agent, NULL);
  for (size_t i = 0; i < options->environment.count; i++) assign(options->environment.items[i]);
}

static struct list copy_environment(void) {
  struct list copy = {0};
  for (char **entry = environ; *entry; entry++) {
    if (strchr(*entry, '=')) list_add(&copy, *entry);
  }
  return copy;
}

struct list submitted_environment(const struct options *options) {
  static const char *const OF_SUBMITTED_JOBS[] = {"ALLOT_INDEX", "ALLOT_ITEM", "ALLOT_JOBS",
                                                  "ALLOT_FAILED"};
  static char *none[1];
  struct list own = copy_environment();
  remove_listed(ASSIGNED);
  for (size_t i = 0; i < COUNT(OF_SUBMITTED_JOBS); i++) unsetenv(OF_SUBMITTED_JOBS[i]);
  apply_options(options);
  struct list submitted = copy_environment();
  environ = own.count ? (char **)own.items : none;
  return submitted;
}

struct list own_environment(void) {
  remove_listed(ASSIGNED);
  remove_listed(HINTS);
  return copy_environment();
}

/* HTCondor hands a container its variables under these prefixes. */
static void override(const char *assignment) {
  static const char *const PREFIXES[] = {"APPTAINERENV_", "SINGULARITYENV_"};
  assign(assignment);
  for (size_t i = 0; i < COUNT(PREFIXES); i++) {
    const char *prefixed = format("%s%s", PREFIXES[i], assignment);
    if (present_value(prefixed)) assign(prefixed);
  }
}

void change_environment(const struct options *options, const struct frame *go) {
  apply_options(options);
  FOR_EACH_VALUE(prefix, go, "unset_prefix") remove_variables(starts_with, prefix);
  FOR_EACH_VALUE(name, go, "unset") unsetenv(name);
  FOR_EACH_VALUE(assignment, go, "set") assign_and_list(assignment, ASSIGNED);
  apply_hints(options, go);
  for (size_t i = 0; i < options->kept.count; i++) assign(options->kept.items[i]);
  FOR_EACH_VALUE(assignment, go, "override") override(assignment);
}
