/* The job's environment, and the record in it of which values are allot's and not the user's. */
#pragma once

#include "frame.h"
#include "options.h"

/* Removes the variables of a job that has ended, which a saved environment may still hold. */
void forget_ended_job(void);

void change_environment(const struct options *options, const struct frame *go);
