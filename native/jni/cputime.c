/* The natives of allot.linux.sys.CpuTime. */
#include <time.h>

#include "allot_linux_sys_CpuTime.h"
#include "bridge.h"

JNIEXPORT jlong JNICALL Java_allot_linux_sys_CpuTime_ofProcess(JNIEnv *env UNUSED, jclass class UNUSED, jint pid) {
  clockid_t clock;
  struct timespec time;
  int error = clock_getcpuclockid(pid, &clock);
  if (error || clock_gettime(clock, &time) < 0) return error ? -error : -errno;
  return (jlong)time.tv_sec * 1000000000 + time.tv_nsec;
}

JNIEXPORT jint JNICALL Java_allot_linux_sys_CpuTime_readAgain(JNIEnv *env, jclass class UNUSED, jint fd, jbyteArray bytes) {
  jbyte chunk[CHUNK];
  jint count = RESULT(pread(fd, chunk, (size_t)smaller((*env)->GetArrayLength(env, bytes), CHUNK), 0));
  if (count > 0) (*env)->SetByteArrayRegion(env, bytes, 0, count, chunk);
  return count;
}
