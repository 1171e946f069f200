#include "runnable.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

/* The kernel's bounds on a #! line, and on interpreters that are scripts themselves. */
enum { LINE_BYTES = 256, MOST_INTERPRETERS = 5 };

struct obstacle {
  int status; /* 0 if there is none */
  const char *cause;
};

static const struct obstacle NONE = {0};
static const char NOT_FOUND[] = "command not found";
static const struct obstacle WINDOWS_SCRIPT = {
    EXIT_NOT_FOUND, "it has Windows line endings, which spoil its interpreter line; use dos2unix"};

static struct obstacle examine(const char *file, const char *search_path, int depth);

/* As execvp does: a file that cannot run does not hide one in a later directory. */
static struct obstacle search(const char *name, const char *search_path, int depth) {
  if (!*name || strchr(name, '/')) return examine(name, search_path, depth);
  struct obstacle first = {EXIT_NOT_FOUND, NOT_FOUND};
  for (const char *entry = search_path, *end;; entry = end + 1) {
    end = strchrnul(entry, ':');
    cleanup_free char *file = format("%.*s%s%s", (int)(end - entry), entry, end > entry ? "/" : "", name);
    struct obstacle found = examine(file, search_path, depth);
    if (!found.status) return NONE;
    /* A directory that cannot be searched says nothing about the command. */
    if (first.cause == NOT_FOUND && access(file, F_OK) == 0) first = found;
    if (!*end) return first;
  }
}

static struct obstacle of_interpreter(const char *name, struct obstacle found) {
  if (!found.status) return NONE;
  if (strchr(name, '\r')) return WINDOWS_SCRIPT;
  if (found.cause == NOT_FOUND)
    return (struct obstacle){found.status, format("its interpreter %s was not found", name)};
  return (struct obstacle){found.status, format("its interpreter %s: %s", name, found.cause)};
}

/* `line` follows the #!. The kernel passes all that comes after the interpreter as one word. */
static struct obstacle examine_script(char *line, const char *search_path, int depth) {
  char *end = strchrnul(line, '\n');
  while (end > line && (end[-1] == ' ' || end[-1] == '\t')) end--;
  *end = '\0';
  char *interpreter = line + strspn(line, " \t"), *word = interpreter + strcspn(interpreter, " \t");
  if (!*interpreter) return NONE;
  if (*word) *word++ = '\0';
  word += strspn(word, " \t");

  struct obstacle found = of_interpreter(interpreter, examine(interpreter, search_path, depth + 1));
  if (found.status || !*word) return found;
  const char *name = basename(interpreter);
  if (is(name, "env") && word[0] != '-' && !strchr(word, '='))
    return of_interpreter(word, search(word, search_path, depth + 1));
  /* Perl, for one, takes a carriage return after its options. */
  bool shell = is(name, "sh") || is(name, "bash");
  return shell && end[-1] == '\r' ? WINDOWS_SCRIPT : NONE;
}

/* A program for another processor is left alone: its emulator may know of another loader. */
static struct obstacle examine_binary(int fd) {
  extern const ElfW(Ehdr) __ehdr_start;
  ElfW(Ehdr) header;
  if (pread(fd, &header, sizeof header, 0) != sizeof header ||
      memcmp(header.e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 ||
      header.e_machine != __ehdr_start.e_machine)
    return NONE;
  ElfW(Phdr) part;
  for (size_t i = 0; i < header.e_phnum; i++) {
    if (pread(fd, &part, sizeof part, (off_t)(header.e_phoff + i * sizeof part)) != sizeof part) break;
    if (part.p_type != PT_INTERP) continue;
    char loader[LINE_BYTES] = "";
    bool missing = part.p_filesz < sizeof loader &&
                   pread(fd, loader, sizeof loader - 1, (off_t)part.p_offset) > 0 &&
                   access(loader, F_OK) < 0 && errno == ENOENT;
    return missing ? of_interpreter(loader, (struct obstacle){EXIT_NOT_FOUND, NOT_FOUND}) : NONE;
  }
  return NONE;
}

static struct obstacle examine(const char *file, const char *search_path, int depth) {
  struct stat found;
  if (stat(file, &found) < 0) {
    if (errno == ENOENT) return (struct obstacle){EXIT_NOT_FOUND, NOT_FOUND};
    bool lasting = errno == EACCES || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG;
    return lasting ? (struct obstacle){EXIT_NOT_EXECUTABLE, strerror(errno)} : NONE;
  }
  if (!S_ISREG(found.st_mode))
    return (struct obstacle){EXIT_NOT_EXECUTABLE, "Permission denied: it is not a regular file"};
  if (faccessat(AT_FDCWD, file, X_OK, AT_EACCESS) < 0 && errno == EACCES)
    return (struct obstacle){EXIT_NOT_EXECUTABLE, "Permission denied: it is not executable; try chmod +x"};

  char start[LINE_BYTES + 1] = "";
  cleanup_close int fd = open(file, O_RDONLY | O_CLOEXEC);
  if (fd < 0 || depth > MOST_INTERPRETERS || read(fd, start, LINE_BYTES) < 0) return NONE;
  if (!starts_with(start, "#!")) return examine_binary(fd);
  bool cut_short = !strchr(start, '\n') && start[LINE_BYTES - 1];
  return cut_short ? NONE : examine_script(start + 2, search_path, depth);
}

static struct obstacle obstacle_to(const char *program, const char *search_path) {
  return search(program, search_path ? search_path : "/bin:/usr/bin", 0);
}

const char *why_not_runnable(const char *program, const char *search_path) {
  return obstacle_to(program, search_path).cause;
}

void require_runnable(const char *program, const char *search_path) {
  struct obstacle found = obstacle_to(program, search_path);
  if (found.status) fail(found.status, "%s: %s", program, found.cause);
}

void execute(char **command) {
  execvp(command[0], command); /* which hands a script with no #! line to sh */
  if (errno != ENOENT) fail(EXIT_NOT_EXECUTABLE, "%s: %m", command[0]);
  if (strchr(command[0], '/') && access(command[0], F_OK) == 0)
    fail(EXIT_NOT_FOUND, "%s: its interpreter was not found; check its #! line and line ends",
         command[0]);
  fail(EXIT_NOT_FOUND, "%s: command not found", command[0]);
}
