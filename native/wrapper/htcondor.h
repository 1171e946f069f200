/* What allot's hook and wrapper for HTCondor's starter share. See docs/reference/htcondor.md. */
#pragma once

#include "job.h"

/* The text of the ad that one of HTCondor's variables names, less what the agent has no use for. */
char *read_ad(const char *variable_name);

/* An attribute's text, without any quotes around it, or NULL. */
char *attribute_of(const char *ad, const char *name);

/* The request of the "hook" or the "wrapper", for the agent that the startd is following. */
struct job htcondor_job(const char *role, struct options options, const char *slot_ad,
                        const char *job_ad);
