/* Messages, memory, descriptors, signals and time: what every other file needs. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  EXIT_NOT_NOW = 75,
  EXIT_REFUSED = 125,
  EXIT_NOT_EXECUTABLE = 126,
  EXIT_NOT_FOUND = 127,
};

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF(n) __attribute__((format(printf, n, n + 1)))
#define cleanup_close __attribute__((cleanup(close_pointed_to)))
#define cleanup_free __attribute__((cleanup(free_pointed_to)))

void close_pointed_to(int *fd);
void free_pointed_to(void *pointer);

/* Where say() and fail() write: standard error, unless a detached job is still reporting. */
extern int message_fd;

/* If set, it is asked before each message whether that may be written. */
extern bool (*may_write_message)(void);

/* If set, fail() repeats its message in this file for "not now" and for a refusal. */
extern const char *refusal_file;

/* If set, fail() copies its message there. */
enum { FAILURE_BYTES = 1024 };
extern char *failure_text;

/* Writes "allot: ", the text and a newline. */
PRINTF(1) void say(const char *pattern, ...);
PRINTF(2) _Noreturn void fail(int status, const char *pattern, ...);

/* These two never return NULL. */
PRINTF(1) char *format(const char *pattern, ...);
void *resize(void *memory, size_t size);

/* A NULL-terminated list of borrowed strings, once it has a member. */
struct list {
  const char **items;
  size_t count;
};
void list_add(struct list *list, const char *item);

/* The variable's value, or NULL if it is unset or empty. */
const char *variable(const char *name);
const char *variable_or(const char *name, const char *otherwise);
bool is(const char *text, const char *other);
bool starts_with(const char *text, const char *prefix);

/* Blanks an argument: every user can read a command line, and a wrapper's lasts as its job does. */
void wipe(char *text);

/* Reads until the end or `limit` bytes, and adds a NUL. NULL, with errno set, on failure. */
char *read_file(const char *path, size_t limit, size_t *size);
char *read_rest(int fd, size_t limit, size_t *size);
bool write_all(int fd, const void *bytes, size_t size);
bool readable_within(int fd, int duration_ms);
bool same_file(const char *one, const char *other);

/* Plugs closed standard descriptors with /dev/null, so that nothing of ours lands on them. */
void plug_standard_descriptors(int open_flags);
void close_from(int first);

/* A fork whose status can be waited for even if the caller ignores SIGCHLD. The child still gets
 * the caller's disposition. */
pid_t fork_waitable(void);
sigset_t only_signal(int number);

/* Leaves no signal ignored or blocked. */
void reset_signals(void);

int64_t now_ms(void);
void sleep_ms(int64_t duration);
