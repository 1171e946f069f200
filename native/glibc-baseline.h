/* Comes before every source file, so that what a newer distribution builds still loads on glibc 2.34.
 *
 * From 2.38, _GNU_SOURCE turns strtol, scanf and their kin into new symbols that also read binary
 * numbers. The switch was renamed in 2.40. */
#include <features.h>

#undef __GLIBC_USE_C2X_STRTOL
#define __GLIBC_USE_C2X_STRTOL 0
#undef __GLIBC_USE_C23_STRTOL
#define __GLIBC_USE_C23_STRTOL 0
