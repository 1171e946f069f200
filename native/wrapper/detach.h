/* `allot run --detach`: the wrapper goes on in the background, with files for its streams. */
#pragma once

#include "job.h"

/* Where the foreground process prints the job's number. */
extern int number_fd;

/* Returns in the background process. The foreground one exits after the agent's first answer. */
void detach(const struct job *job);

/* Called by the job-to-be, once the agent has accepted it. */
void release_foreground(void);
