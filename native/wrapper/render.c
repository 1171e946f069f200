#include "render.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "frame.h"
#include "java.h"

enum { COMMAND_LINE_BYTES = 8192 };

/* Java reports an agent that does not answer, so this only bounds the time lost before that. */
static const struct timeval PATIENCE = {.tv_sec = 10};

/* The answer goes to the terminal as it is, so it is taken only from root or from this user. */
static bool connect_trusted(int connection, const char *path) {
  struct sockaddr_un name = {.sun_family = AF_UNIX};
  if (strlen(path) >= sizeof name.sun_path) return false;
  strcpy(name.sun_path, path);
  setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &PATIENCE, sizeof PATIENCE);
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &PATIENCE, sizeof PATIENCE);
  struct ucred server;
  socklen_t size = sizeof server;
  return connect(connection, (struct sockaddr *)&name, sizeof name) == 0 &&
         getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &server, &size) == 0 &&
         (server.uid == 0 || server.uid == geteuid());
}

static bool ask(const struct address *address, const struct frame *question, struct frame *answer) {
  cleanup_close int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connection < 0 || !connect_trusted(connection, address->socket)) return false;
  frame_send(question, connection);
  return frame_receive(answer, connection);
}

/* They are read here, so that the kernel decides whether this user may see them. */
static void add_command_lines(struct frame *question, const struct frame *answer) {
  FOR_EACH_VALUE(process, answer, "process") {
    cleanup_free char *path = format("/proc/%d/cmdline", atoi(process));
    size_t size = 0;
    cleanup_free char *bytes = read_file(path, COMMAND_LINE_BYTES, &size);
    frame_add(question, "process", process);
    frame_add_bytes(question, "command_line", bytes ? bytes : "", size);
  }
}

/* A reader that has seen enough, as `head` has, is no failure. */
static bool output_is_a_pipe(void) {
  struct stat output;
  return fstat(STDOUT_FILENO, &output) == 0 &&
         (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode));
}

static void print(const struct frame *answer) {
  signal(SIGPIPE, SIG_IGN);
  FOR_EACH_VALUE(text, answer, "text") {
    int fd = text[0] == '1' ? STDOUT_FILENO : STDERR_FILENO;
    if (*text && !write_all(fd, text + 1, strlen(text + 1)) && fd == STDOUT_FILENO &&
        !output_is_a_pipe())
      fail(EXIT_REFUSED, "cannot write the output: %m");
  }
}

void render_in_agent(const struct address *address, const char *const *arguments,
                     struct list *java_flags) {
  cleanup_frame struct frame command = frame_begin("render");
  while (*arguments) frame_add(&command, "argument", *arguments++);
  if (isatty(STDERR_FILENO)) frame_add(&command, "terminal", "yes");
  if (getenv("TZ")) frame_add(&command, "time_zone", getenv("TZ"));

  cleanup_free char *state = NULL;
  cleanup_frame struct frame answer = {0};
  for (;;) {
    cleanup_frame struct frame question = frame_copy(&command);
    if (state) frame_add(&question, "state", state);
    if (!ask(address, &question, &answer)) break;
    if (frame_is(&answer, "read")) {
      add_command_lines(&question, &answer);
      if (!ask(address, &question, &answer)) break;
    }
    if (!frame_is(&answer, "rendered")) break;
    print(&answer);
    if (frame_get(&answer, "status")) _exit(atoi(frame_get(&answer, "status")));
    free(state);
    state = format("%s", frame_require(&answer, "state"));
    product_home(); /* now, since an upgrade may replace this program during the pause */
    sleep_ms(atoi(frame_require(&answer, "pause_ms")));
  }
  if (state) list_add(java_flags, format("-Dallot.command.state=%s", state));
}
