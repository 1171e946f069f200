/* The job's environment, and the record in it of which values are allot's and not the user's. */
#pragma once

#include "frame.h"
#include "options.h"

/* Removes the variables of a job that has ended, which a saved environment may still hold. */
void forget_ended_job(void);

/* Drops what a job of allot's on another machine may have passed on, and returns the rest. */
struct list own_environment(void);

/* This environment as the options change it, less the variables of any job that this is in. */
struct list submitted_environment(const struct options *options);

void change_environment(const struct options *options, const struct frame *go);
