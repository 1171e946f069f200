#include "devices.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "support.h"

static bool is_named(const struct frame *go, int fd) {
  struct stat file;
  if (fstat(fd, &file) < 0 || !(S_ISCHR(file.st_mode) || S_ISBLK(file.st_mode))) return false;
  cleanup_free char *device = format("%c %u:%u", S_ISBLK(file.st_mode) ? 'b' : 'c',
                                     major(file.st_rdev), minor(file.st_rdev));
  FOR_EACH_VALUE(named, go, "close") {
    if (is(named, device)) return true;
  }
  return false;
}

/* A standard descriptor must stay taken. Opened the wrong way round, it fails as a closed one does,
 * where a working /dev/null would swallow the job's output. */
static void disable(int fd) {
  cleanup_close int plug = open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  if (plug < 0 || dup2(plug, fd) < 0) fail(EXIT_REFUSED, "cannot open /dev/null: %m");
}

void close_devices(const struct frame *go) {
  if (!frame_get(go, "close")) return;
  DIR *open_now = opendir("/proc/self/fd");
  if (!open_now) fail(EXIT_REFUSED, "cannot list /proc/self/fd, to close others' devices: %m");
  for (struct dirent *entry; (entry = readdir(open_now));) {
    int fd = atoi(entry->d_name);
    if (entry->d_name[0] == '.' || !is_named(go, fd)) continue;
    char path[256] = "a device";
    ssize_t length = readlinkat(dirfd(open_now), entry->d_name, path, sizeof path - 1);
    if (length > 0) path[length] = '\0';
    if (fd > STDERR_FILENO) {
      close(fd);
    } else {
      disable(fd);
    }
    say("closed descriptor %d: this job does not hold %s; ask for it with -r or -g", fd, path);
  }
  closedir(open_now);
}
