/* Handing a command to the Java part of allot. */
#pragma once

#include "address.h"
#include "support.h"

/* Where allot is installed, as it was at the first call; or NULL, with errno set. */
const char *product_home(void);

_Noreturn void exec_java(const struct address *address, struct list flags,
                         const char *const *arguments);
