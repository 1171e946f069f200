/* What the natives of allot.linux.sys.Native share. Each makes its call, repeats it on EINTR,
 * and returns the result or minus errno: Java decides what a failure means. */
#pragma once

#include <errno.h>
#include <jni.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "allot_linux_sys_Native.h"

#define UNUSED __attribute__((unused))
#define NATIVE(type, name, ...) \
  JNIEXPORT type JNICALL Java_allot_linux_sys_Native_##name(JNIEnv *env UNUSED, jclass class UNUSED, ##__VA_ARGS__)
#define CONSTANT(name) allot_linux_sys_Native_##name

#define RESULT(call)                                \
  ({                                                \
    long returned = TEMP_FAILURE_RETRY(call);       \
    (jint)(returned < 0 ? -errno : returned);       \
  })

/* The most that one read or write moves; it passes through the stack. */
enum { CHUNK = CONSTANT(CHUNK) };

static inline jint smaller(jint a, jint b) { return a < b ? a : b; }

static inline void close_descriptor(const int *fd) {
  if (*fd >= 0) close(*fd);
}
#define CLOSED_ON_RETURN __attribute__((cleanup(close_descriptor)))

/* Copies Java's bytes into a C string. Returns 0 or minus errno. */
static inline jint copy_string(JNIEnv *env, jbyteArray bytes, char *string, size_t capacity) {
  size_t length = (size_t)(*env)->GetArrayLength(env, bytes);
  if (length >= capacity) return -ENAMETOOLONG;
  (*env)->GetByteArrayRegion(env, bytes, 0, (jsize)length, (jbyte *)string);
  string[length] = '\0';
  return strlen(string) == length ? 0 : -EINVAL;
}

/* Declares `name` as the C string of `bytes`, or returns from the native with the error. */
#define STRING(name, bytes)                                      \
  char name[PATH_MAX];                                           \
  jint name##_error = copy_string(env, bytes, name, PATH_MAX);   \
  if (name##_error) return name##_error
