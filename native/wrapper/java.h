/* Handing a command to the Java part of allot. */
#pragma once

#include "address.h"
#include "support.h"

_Noreturn void exec_java(const struct address *address, struct list flags,
                         const char *const *arguments);
