/* A job that does nothing but append the time of its start and of its end, in microseconds, to a file.
 *   stamp FILE */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>

static long long now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

int main(int argc, char **argv) {
  long long began = now_us();
  int file = argc == 2 ? open(argv[1], O_WRONLY | O_APPEND | O_CREAT, 0644) : -1;
  if (file < 0 || dprintf(file, "%lld %lld\n", began, now_us()) < 0) err(1, "usage: stamp FILE");
  return 0;
}
