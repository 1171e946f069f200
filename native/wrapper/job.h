/* One `allot run`, `allot exec` or submitted job, as its processes see it. */
#pragma once

#include <stdatomic.h>

#include "address.h"
#include "frame.h"
#include "options.h"

/* Under `run` this page is shared between the job-to-be and the processes above it. */
struct progress {
  char number[24]; /* empty until the agent has accepted the job */
  atomic_bool started;
  atomic_bool wake_at_start; /* set by a wrapper that has stopped looking at `started` */
  char exit_directory[2048]; /* where to leave the job's status if the agent does not take it */
  char failure[FAILURE_BYTES]; /* why a job from `allot submit` could not execute its command */
  char notice_file[2048];
  char stop_file[2048]; /* exists once the agent has begun to stop a job of HTCondor's */
  int exec_error;       /* the errno that goes with `failure`, for such a job */
  atomic_bool adoption_wanted; /* whether the wrapper should be a subreaper, and whether it is */
  atomic_bool adopting;
};

struct job {
  struct options options;
  struct address address;
  const char *token;
  struct frame request;
  struct progress *progress;
};
