/* The files of a detached job, which may belong to another job until this one starts. */
#pragma once

#include "job.h"

/* Opens the three streams, and changes no file that exists. */
void open_streams(const struct job *job, int streams[3]);

/* Called by the job-to-be when it has its slot. Does nothing unless it is detached. */
void empty_outputs(const struct job *job);
