/* A JVM changes its limits, signals, locale and descriptors, and its children inherit that. So
 * `allot submit` and `allot agent -- COMMAND` leave the starting to a process that was forked
 * before the JVM, and is still as the caller made it. Starter.java is its client. */
#pragma once

#include "support.h"

/* Forks the starter if these arguments need one. Returns the flags that tell the JVM of it. */
struct list fork_starter(const char *const *arguments);
