/* Handing a command to the Java part of allot. */
#pragma once

#include "address.h"

_Noreturn void exec_java(const struct address *address, const char *const *arguments);
