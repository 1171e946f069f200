/* The command line of `allot run` and `allot exec`. Values stay as typed: the agent reads them. */
#pragma once

#include "support.h"

struct options {
  bool supervised; /* run, not exec */
  struct list request; /* NAME=VALUE */
  const char *file;
  const char *wait;
  bool quiet;
  bool usage;
  bool detach;
  const char *streams[3]; /* --input, --output and --error, by descriptor */
  bool clear_environment;
  struct list environment; /* NAME=VALUE */
  struct list kept;        /* NAME=VALUE, whatever the agent says */
  char **command;
};

/* argv[0] is "run" or "exec". Exits after --help, bad usage, or a command that cannot run. */
struct options parse_options(int argc, char **argv);
