/* The directory and the streams of a job from `allot submit`, which are opened when it starts. */
#pragma once

#include "job.h"

/* Called by the job-to-be, as its user and inside its slot. */
void enter_and_redirect(const struct job *job, const struct frame *go);

/* Called by the wrapper: from now on its messages are appended to the job's error file. */
void redirect_messages(const struct job *job);
