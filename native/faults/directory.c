/* A user directory to preload into the agent. The file that FAKE_DIRECTORY names says how it is:
 * up, failing (an error), empty (no such user) or hung. Other names go to the real name service. */
#include <dlfcn.h>
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define GID 3000000100U

static const struct {
  char *name;
  uid_t uid;
} USERS[] = {{"First.Last", 3001}, {"CORP\\ana", 3002}, {"corp_ana", 3003},
             {"bo@corp.example", 3000000000U}, {"cy de wit", 3005}};

static char state(void) {
  FILE *file = fopen(getenv("FAKE_DIRECTORY"), "re");
  int first = file ? fgetc(file) : 'u';
  if (file) fclose(file);
  return (char)first;
}

static char await_state(void) {
  while (state() == 'h') usleep(50000);
  return state();
}

static int find_user(const char *name, uid_t uid, struct passwd *entry, struct passwd **found) {
  char now = await_state();
  for (size_t i = 0; now == 'u' && i < sizeof USERS / sizeof *USERS; i++) {
    if (name ? strcmp(name, USERS[i].name) == 0 : uid == USERS[i].uid) {
      *entry = (struct passwd){.pw_name = USERS[i].name, .pw_uid = USERS[i].uid, .pw_gid = GID};
      *found = entry;
    }
  }
  return now == 'f' ? EIO : 0;
}

static int find_group(int matches, struct group *entry, struct group **found) {
  char now = await_state();
  if (now == 'u' && matches) {
    *entry = (struct group){.gr_name = "domain users", .gr_gid = GID};
    *found = entry;
  }
  return now == 'f' ? EIO : 0;
}

int getpwuid_r(uid_t uid, struct passwd *entry, char *buffer, size_t size, struct passwd **found) {
  REAL(getpwuid_r)(uid, entry, buffer, size, found);
  return *found ? 0 : find_user(NULL, uid, entry, found);
}

int getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size,
               struct passwd **found) {
  REAL(getpwnam_r)(name, entry, buffer, size, found);
  return *found ? 0 : find_user(name, 0, entry, found);
}

int getgrgid_r(gid_t gid, struct group *entry, char *buffer, size_t size, struct group **found) {
  REAL(getgrgid_r)(gid, entry, buffer, size, found);
  return *found ? 0 : find_group(gid == GID, entry, found);
}

int getgrnam_r(const char *name, struct group *entry, char *buffer, size_t size,
               struct group **found) {
  REAL(getgrnam_r)(name, entry, buffer, size, found);
  return *found ? 0 : find_group(strcmp(name, "domain users") == 0, entry, found);
}
