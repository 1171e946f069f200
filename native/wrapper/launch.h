/* `allot run` and `allot exec`, from the parsed options to the job's end. */
#pragma once

#include "job.h"

/* A job with its agent and its token, and as yet no request. */
struct job new_job(struct options options);
struct progress *share_progress(void);

/* Adds the fields that say what the job asks for. */
void add_request(struct frame *request, const struct options *options);

/* Takes the command, the variables and the files from the agent's description of a job. */
void describe_job(struct options *options, const struct frame *description);

struct frame write_request(const struct options *options, const char *token);

_Noreturn void launch(struct options options);

/* The same for a job that has its request. */
_Noreturn void start_job(struct job *job);
