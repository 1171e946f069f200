#include "address.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "support.h"

#define SYSTEM_CONFIGURATION "/etc/allot"

/* What batch systems and pilots tell their jobs. Callers that differ here share no agent. */
static const char *const ALLOCATION_VARIABLES[] = {
    "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_LOCALID", "_CONDOR_MACHINE_AD", "JOBFEATURES",
    "PBS_JOBID", "LSB_JOBID", "SGE_JOB_SPOOL_DIR", "CORES", "MEMORY", "DISK", "GPUS",
    "CUDA_VISIBLE_DEVICES",
};
enum { VARIABLES_OF_BATCH_JOBS = 8 }; /* those before CORES */

bool is_in_batch_job(void) {
  for (size_t i = 0; i < VARIABLES_OF_BATCH_JOBS; i++) {
    if (variable(ALLOCATION_VARIABLES[i])) return true;
  }
  return false;
}

bool cpus_are_allocated(void) { return is_in_batch_job() || variable("CORES"); }

static bool may_exist(const char *path) { return access(path, F_OK) == 0 || errno != ENOENT; }

/* Not TMPDIR or XDG_RUNTIME_DIR: they differ between one user's logins, cron jobs and slots. */
static char *personal_directories(void) {
  const char *chosen = variable("ALLOT_RUNTIME_DIR");
  if (!chosen) return format("/tmp/allot-%u", geteuid());
  if (chosen[0] != '/')
    fail(EXIT_REFUSED, "ALLOT_RUNTIME_DIR is '%s', but must be an absolute path", chosen);
  char *path = format("%s", chosen);
  /* A final slash would make lstat follow a link. */
  for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--) path[end - 1] = '\0';
  return path;
}

void secure_personal_directories(void) {
  static const char cure[] = "remove it, or set ALLOT_RUNTIME_DIR to a private directory";
  cleanup_free char *path = personal_directories();
  struct stat found;
  if ((mkdir(path, 0700) < 0 && errno != EEXIST) || lstat(path, &found) < 0)
    fail(EXIT_REFUSED, "cannot make %s: %m; set ALLOT_RUNTIME_DIR to a private directory", path);
  if (!S_ISDIR(found.st_mode))
    fail(EXIT_REFUSED, "%s is a link or a file, not a directory; %s", path, cure);
  if (found.st_uid != geteuid())
    fail(EXIT_REFUSED, "%s belongs to user %u, not to you; %s", path, found.st_uid, cure);
  if (found.st_mode & 077)
    fail(EXIT_REFUSED, "%s is open to other users (mode %o); %s", path, found.st_mode & 0777, cure);
}

/* FNV-1a, with the final NUL so that neighbouring texts stay apart. */
static uint64_t mix(uint64_t hash, const char *text) {
  do hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  while (*text++);
  return hash;
}

static uint64_t allocation_key(void) {
  struct utsname host;
  uname(&host);
  uint64_t key = mix(0xcbf29ce484222325, host.nodename);
  char container[64] = "";
  if (readlink("/proc/self/ns/pid", container, sizeof container - 1) > 0) key = mix(key, container);
  for (size_t i = 0; i < COUNT(ALLOCATION_VARIABLES); i++)
    key = mix(key, variable_or(ALLOCATION_VARIABLES[i], ""));
  /* This one means something when it is empty: no GPUs. */
  if (getenv("CUDA_VISIBLE_DEVICES")) key = mix(key, "set");
  return key;
}

/* In a personal agent's job, the slot's ad lies under that agent's directory. */
static char *enclosing_agents_socket(const char *directories) {
  const char *ad = variable("_CONDOR_MACHINE_AD");
  size_t length = strlen(directories);
  if (!ad || !starts_with(ad, directories) || ad[length] != '/') return NULL;
  const char *end = strchrnul(ad + length + 1, '/');
  return format("%.*s/socket", (int)(end - ad), ad);
}

struct address choose_address(void) {
  const char *named = variable("ALLOT_SOCKET");
  if (named) return (struct address){NAMED_AGENT, named, NULL};
  if (may_exist(SYSTEM_SOCKET) || may_exist(SYSTEM_CONFIGURATION))
    return (struct address){SYSTEM_AGENT, SYSTEM_SOCKET, NULL};

  cleanup_free char *directories = personal_directories();
  /* Named, since an agent restarted from inside a slot would take the slot for the machine. */
  const char *enclosing = enclosing_agents_socket(directories);
  if (enclosing) return (struct address){NAMED_AGENT, enclosing, NULL};
  const char *directory = format("%s/%016" PRIx64, directories, allocation_key());
  return (struct address){PERSONAL_AGENT, format("%s/socket", directory), directory};
}

/* allot's own directory around the agent's state and scratch directories, if it chose one. */
static char *state_directory(const struct address *address) {
  if (address->kind == PERSONAL_AGENT) return personal_directories();
  cleanup_free char *socket = format("%s", address->socket);
  const char *parent = dirname(socket);
  cleanup_free char *counter = format("%s/state/last-job", parent);
  return access(counter, F_OK) == 0 ? format("%s", parent) : format("%s.state", address->socket);
}

void keep_state_from_ageing(const struct address *address) {
  if (address->kind == SYSTEM_AGENT) return;
  cleanup_free char *path = state_directory(address);
  int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory >= 0) flock(directory, LOCK_SH | LOCK_NB);
}

static void require_trusted_server(int connection, const char *path) {
  struct ucred server;
  socklen_t size = sizeof server;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &server, &size) < 0)
    fail(EXIT_REFUSED, "cannot tell who serves %s: %m", path);
  if (server.uid != 0 && server.uid != geteuid())
    fail(EXIT_REFUSED, "%s is served by user %u, not by you or root; remove it", path, server.uid);
}

int try_connect(const struct address *address) {
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  if (strlen(address->socket) >= sizeof name.sun_path)
    fail(EXIT_REFUSED, "the socket's path %s is over %zu bytes; choose a shorter one",
         address->socket, sizeof name.sun_path - 1);
  strcpy(name.sun_path, address->socket);

  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connection < 0) fail(EXIT_REFUSED, "cannot make a socket: %m");
  if (connect(connection, (struct sockaddr *)&name, sizeof name) < 0) {
    /* The mode of a new socket, or of its directory, may have yet to be set. */
    if (errno != ENOENT && errno != ECONNREFUSED && errno != EACCES)
      fail(EXIT_REFUSED, "cannot reach the agent at %s: %m", address->socket);
    close_pointed_to(&connection);
    return -1;
  }
  if (address->kind == PERSONAL_AGENT) require_trusted_server(connection, address->socket);
  return connection;
}
