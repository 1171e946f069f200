/* allot-sh: `allot run sh ARGUMENT...`, for tools that take the path of one shell. */
#include <unistd.h>

#include "launch.h"

static const char HELP[] =
    "Usage: allot-sh -c STRING\n"
    "Runs /bin/sh with these arguments in a slot, as `allot run` would.\n"
    "The request comes from CONDOR_SUBMIT_SPECS and CONDOR_REQUIREMENTS.\n";

int main(int argc, char **argv) {
  if (argc > 1 && is(argv[1], "--help"))
    return write_all(STDOUT_FILENO, HELP, sizeof HELP - 1) ? 0 : EXIT_REFUSED;
  static char shell[] = "/bin/sh";
  argv[0] = shell;
  launch((struct options){.supervised = true, .command = argv});
}
