/* `allot attach`: a shell or a command inside a running job. */
#pragma once

/* argv[0] is "attach". */
_Noreturn void attach(char **argv);
