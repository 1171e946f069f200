/* A JVM changes its limits, signals, locale and descriptors, and its children inherit that. So
 * `allot submit` and `allot agent -- COMMAND` leave the starting to a process that was forked
 * before the JVM, and is still as the caller made it. allot.agent.protocol.Starter is its client. */
#pragma once

#include "support.h"

/* Forks the starter if these arguments need one, and tells the JVM of it in `java_flags`. */
void fork_starter(const char *const *arguments, struct list *java_flags);
