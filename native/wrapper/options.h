/* The command line of `allot run`, `exec` and `submit`. Values stay as typed: the agent reads them. */
#pragma once

#include "frame.h"
#include "support.h"

struct options {
  bool supervised; /* run, not exec */
  bool submitting; /* `allot submit` */
  bool submitted;  /* a wrapper that the agent has spawned */
  bool under_startd; /* HTCondor's job, on a startd that can hold or evict it for allot */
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
  struct list how;  /* of a submission, NAME=VALUE */
  const char *each; /* --each */
  struct list notices; /* for a submitted job's error file */
  const struct frame *description; /* of a job from a submission: its directory and files */
};

/* argv[0] is "run", "exec" or "submit". Exits after --help, bad usage, or a command that cannot run. */
struct options parse_options(int argc, char **argv);

/* The PATH that the job will have, or NULL. */
const char *search_path_of(const struct options *options);
