/* Entries of the name service, by name, or by id if the name is empty. Each call stores the entry
 * as lines and returns their length, which is 0 if there is none. */
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>

#include "bridge.h"

static void release(char **memory) { free(*memory); }

/* Returns the new length, or -ERANGE if the line does not fit. */
static jint add_line(JNIEnv *env, jbyteArray lines, jint length, const char *line) {
  jint size = (jint)strlen(line);
  if (length < 0 || length + size >= (*env)->GetArrayLength(env, lines)) return -ERANGE;
  (*env)->SetByteArrayRegion(env, lines, length, size, (const jbyte *)line);
  (*env)->SetByteArrayRegion(env, lines, length + size, 1, (const jbyte *)"\n");
  return length + size + 1;
}

NATIVE(jint, userEntry, jbyteArray name, jint uid, jbyteArray lines) {
  STRING(user, name);
  size_t size = (size_t)(*env)->GetArrayLength(env, lines);
  __attribute__((cleanup(release))) char *buffer = malloc(size);
  if (!buffer) return -ENOMEM;
  struct passwd entry, *found = NULL;
  int error = user[0] ? getpwnam_r(user, &entry, buffer, size, &found)
                      : getpwuid_r((uid_t)uid, &entry, buffer, size, &found);
  if (!found) return -error;
  char ids[32];
  snprintf(ids, sizeof ids, "%u\n%u", found->pw_uid, found->pw_gid);
  return add_line(env, lines, add_line(env, lines, 0, found->pw_name), ids);
}

NATIVE(jint, groupEntry, jbyteArray name, jint gid, jbyteArray lines) {
  STRING(group, name);
  size_t size = (size_t)(*env)->GetArrayLength(env, lines);
  __attribute__((cleanup(release))) char *buffer = malloc(size);
  if (!buffer) return -ENOMEM;
  struct group entry, *found = NULL;
  int error = group[0] ? getgrnam_r(group, &entry, buffer, size, &found)
                       : getgrgid_r((gid_t)gid, &entry, buffer, size, &found);
  if (!found) return -error;
  jint length = add_line(env, lines, 0, found->gr_name);
  for (char **member = found->gr_mem; member && *member; member++)
    length = add_line(env, lines, length, *member);
  return length;
}
