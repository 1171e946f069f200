#include "java.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "directory.h"

enum { OLDEST_JAVA = 17 };

static const char *const FLAGS[] = {
    /* A quick start and a small footprint, whatever the size of the machine. */
    "-XX:TieredStopAtLevel=1", "-XX:-UseContainerSupport", "-Xms16m",
    "-XX:CompressedClassSpaceSize=64m", "-XX:+ExitOnOutOfMemoryError",
    /* Nothing in /tmp, and no way in. */
    "-XX:-UsePerfData", "-XX:+DisableAttachMechanism", "-Djna.nounpack=true",
    /* Standard output is the command's. An archive that does not match is simply not used. */
    "-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-Xlog:all=warning,cds*=off:stderr",
    "--enable-native-access=ALL-UNNAMED", "-Dsun.misc.unsafe.memory.access=allow",
    "-Dfile.encoding=UTF-8",
};

struct runtime {
  char *program;
  char *version; /* NULL if it has no release file, like a version manager's shim */
};

/* The directory two levels above a program, with links resolved: HOME of HOME/bin/program. */
static char *home_of(const char *program) {
  char *path = realpath(program, NULL);
  for (int level = 0; path && level < 2; level++) {
    char *slash = strrchr(path, '/');
    if (slash) *slash = '\0';
  }
  return path;
}

const char *product_home(void) {
  static const char *home;
  if (!home) home = home_of("/proc/self/exe");
  return home;
}

static char *version_of(const char *program) {
  static const char key[] = "JAVA_VERSION=\"";
  cleanup_free char *home = home_of(program);
  if (!home) return NULL;
  cleanup_free char *path = format("%s/release", home);
  cleanup_free char *release = read_file(path, 8192, NULL);
  const char *version = release ? strstr(release, key) : NULL;
  if (!version) return NULL;
  version += strlen(key);
  return format("%.*s", (int)strcspn(version, "\"\n"), version);
}

/* On another machine the path that the builder's Java had may be anybody's, as in /tmp or /home. */
static bool is_safe_for_root(const char *program, const char *home) {
  struct stat product, part;
  if (stat(home, &product) < 0) return false;
  cleanup_free char *path = format("%s", program);
  for (char *slash = strchr(path, '\0'); slash && slash != path; slash = strrchr(path, '/')) {
    *slash = '\0';
    if (lstat(path, &part) < 0 || (part.st_uid != 0 && part.st_uid != product.st_uid)) return false;
  }
  return true;
}

/* On RHEL the java in PATH stays an older one, if there is one, when a newer is installed. */
static void add_installed(struct list *programs) {
  struct dirent **entries = NULL;
  int count = scandir("/usr/lib/jvm", &entries, NULL, versionsort);
  for (int i = 0; i < count; i++) {
    cleanup_free struct dirent *entry = entries[i];
    cleanup_free char *release = format("/usr/lib/jvm/%s/release", entry->d_name);
    if (access(release, R_OK) == 0)
      list_add(programs, format("/usr/lib/jvm/%s/bin/java", entry->d_name));
  }
  free(entries);
}

static struct list candidates(const char *home) {
  struct list programs = {0};
  list_add(&programs, format("%s/runtime/bin/java", home));
  if (variable("JAVA_HOME")) list_add(&programs, format("%s/bin/java", variable("JAVA_HOME")));
  cleanup_free char *path = format("%s", variable_or("PATH", "/usr/bin"));
  for (char *entry = strtok(path, ":"); entry; entry = strtok(NULL, ":")) {
    if (entry[0] == '/') list_add(&programs, format("%s/java", entry));
  }
  const char *builders = BUILD_JAVA_HOME "/bin/java";
  if (geteuid() != 0 || is_safe_for_root(builders, home)) list_add(&programs, builders);
  add_installed(&programs);
  return programs;
}

/* No one name will do: Ubuntu 22.04's default Java is 11, and Debian 13 has no 17. */
#define APT_JAVA "openjdk-17-jre-headless | openjdk-21-jre-headless"

static struct runtime find_runtime(const char *home) {
  for (const char **program = candidates(home).items; *program; program++) {
    if (access(*program, X_OK) < 0) continue;
    char *version = version_of(*program);
    if (!version || atoi(version) >= OLDEST_JAVA)
      return (struct runtime){(char *)*program, version};
    free(version);
  }
  fail(EXIT_REFUSED,
       "found no Java %d or later in JAVA_HOME, PATH or /usr/lib/jvm; install one with `%s`",
       OLDEST_JAVA,
       access("/usr/bin/dnf", X_OK) == 0 ? "sudo dnf install java-21-openjdk-headless"
                                         : "sudo apt-get satisfy '" APT_JAVA "'");
}

static bool sets_flag(const char *name, const char *pattern) {
  cleanup_free char *flags = format("%s", variable_or(name, ""));
  for (char *flag = strtok(flags, " \t\n"); flag; flag = strtok(NULL, " \t\n")) {
    if (fnmatch(pattern, flag, 0) == 0) return true;
  }
  return false;
}

/* The JVM obeys what the caller set for other programs, and will not start if ours disagree. */
static void add_heap_flags(struct list *line) {
  static const char *const SOURCES[] = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS",
                                        "ALLOT_JAVA_OPTIONS"};
  static const char *const COLLECTORS[] = {"-XX:+UseG1GC", "-XX:+UseParallelGC", "-XX:+UseZGC",
                                           "-XX:+UseShenandoahGC"};
  bool collector_chosen = false;
  for (size_t i = 0; i < COUNT(SOURCES); i++) {
    for (size_t j = 0; j < COUNT(COLLECTORS); j++)
      collector_chosen |= sets_flag(SOURCES[i], COLLECTORS[j]);
  }
  if (!collector_chosen) list_add(line, "-XX:+UseSerialGC");
  /* The JVM reads this variable after its command line, and the others before. */
  if (!sets_flag("_JAVA_OPTIONS", "-Xms*")) list_add(line, "-Xmx512m");
}

/* It fits one Java and one place. Elsewhere, naming it would cost the JVM its own archive too. */
static void add_class_archive(struct list *line, const char *home, const char *version) {
  cleanup_free char *record = format("%s/lib/classes.home", home);
  cleanup_free char *made_for = read_file(record, PATH_MAX, NULL);
  cleanup_free char *archive = format("%s/lib/classes-%s.jsa", home, version);
  if (made_for && is(made_for, home) && access(archive, R_OK) == 0)
    list_add(line, format("-XX:SharedArchiveFile=%s", archive));
}

static void add_properties(struct list *line, const char *home, const struct address *address) {
  static const char *const KINDS[] = {
      [NAMED_AGENT] = "named", [SYSTEM_AGENT] = "system", [PERSONAL_AGENT] = "personal"};
  list_add(line, format("-Dallot.home=%s", home));
  list_add(line, format("-Djna.boot.library.path=%s/lib", home));
  list_add(line, format("-Djffi.boot.library.path=%s/lib", home));
  list_add(line, format("-Dallot.socket=%s", address->socket));
  list_add(line, format("-Dallot.socket.kind=%s", KINDS[address->kind]));
  if (address->directory)
    list_add(line, format("-Dallot.personal.state=%s/state", address->directory));
  if (address->directory && is_in_batch_job()) list_add(line, "-Dallot.personal.batch=true");
}

/* The JVM takes the encoding of arguments and file names from the locale alone. The property
 * lets it give the caller's value back to a user's command; empty means that there was none. */
static void force_utf8(struct list *line) {
  list_add(line, format("-Dallot.caller.LC_ALL=%s", variable_or("LC_ALL", "")));
  setenv("LC_ALL", "C.UTF-8", 1);
}

void exec_java(const struct address *address, struct list flags, const char *const *arguments) {
  const char *home = product_home();
  if (!home) fail(EXIT_REFUSED, "cannot find its own files through /proc/self/exe: %m");
  const char *jar = format("%s/lib/allot-cli.jar", home);
  if (access(jar, R_OK) < 0)
    fail(EXIT_REFUSED, "cannot read %s: %m; link to bin/allot instead of copying it", jar);
  struct runtime runtime = find_runtime(home);

  struct list line = {0};
  list_add(&line, runtime.program);
  for (size_t i = 0; i < COUNT(FLAGS); i++) list_add(&line, FLAGS[i]);
  add_heap_flags(&line);
  if (runtime.version) add_class_archive(&line, home, runtime.version);
  add_properties(&line, home, address);
  for (size_t i = 0; i < flags.count; i++) list_add(&line, flags.items[i]);
  name_working_directory(&line);
  force_utf8(&line);
  char *extra = format("%s", variable_or("ALLOT_JAVA_OPTIONS", ""));
  for (char *flag = strtok(extra, " "); flag; flag = strtok(NULL, " ")) list_add(&line, flag);
  list_add(&line, "-cp");
  list_add(&line, jar);
  list_add(&line, "allot.cli.Main");
  while (*arguments) list_add(&line, *arguments++);

  execv(runtime.program, (char **)line.items);
  fail(EXIT_REFUSED, "cannot run %s: %m", runtime.program);
}
