/* `allot run` and `allot exec`, from the parsed options to the job's end. */
#pragma once

#include "options.h"

_Noreturn void launch(struct options options);
