#include "directory.h"

#include <fcntl.h>
#include <unistd.h>

static bool is_utf8(const char *text) {
  int expected = 0;
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    bool continues = (*at & 0xc0) == 0x80;
    if (continues != (expected > 0) || *at == 0xc0 || *at == 0xc1 || *at > 0xf4) return false;
    expected = continues ? expected - 1 : (*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0);
  }
  return expected == 0;
}

void name_working_directory(struct list *java_flags) {
  cleanup_free char *here = getcwd(NULL, 0);
  if (here && is_utf8(here)) return;
  int fd = open("/proc/self/cwd", O_PATH);
  if (fd < 0 || (!here && chdir("/") < 0))
    fail(EXIT_REFUSED, "cannot use the current directory: %m; change to another");
  list_add(java_flags, format("-Duser.dir=/proc/%d/fd/%d", getpid(), fd));
}
