/* The working directory, as a JVM can use it. */
#pragma once

#include "support.h"

/* Java will not start in a removed directory, and finds no relative path in one whose name is not
 * UTF-8. It is then given a name under /proc for the same directory, in `java_flags`. */
void name_working_directory(struct list *java_flags);
