/* Files and directories. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "bridge.h"

/* The kernel's values differ between architectures, so Java has its own. */
static int open_flags(jint flags) {
  return O_CLOEXEC | O_NOCTTY | (flags & CONSTANT(WRITE) ? O_WRONLY : O_RDONLY) |
         (flags & CONSTANT(CREATE) ? O_CREAT : 0) | (flags & CONSTANT(TRUNCATE) ? O_TRUNC : 0) |
         (flags & CONSTANT(DIRECTORY) ? O_DIRECTORY : 0) | (flags & CONSTANT(NO_FOLLOW) ? O_NOFOLLOW : 0) |
         (flags & CONSTANT(PATH_ONLY) ? O_PATH : 0);
}

static jint read_into(JNIEnv *env, int fd, jbyteArray bytes, jint offset, jint length) {
  jbyte chunk[CHUNK];
  jint count = RESULT(read(fd, chunk, (size_t)smaller(length, CHUNK)));
  if (count > 0) (*env)->SetByteArrayRegion(env, bytes, offset, count, chunk);
  return count;
}

static jint write_from(JNIEnv *env, int fd, jbyteArray bytes, jint offset, jint length) {
  jbyte chunk[CHUNK];
  length = smaller(length, CHUNK);
  (*env)->GetByteArrayRegion(env, bytes, offset, length, chunk);
  return (*env)->ExceptionCheck(env) ? -EINVAL : RESULT(write(fd, chunk, (size_t)length));
}

static jint write_whole(JNIEnv *env, int fd, jbyteArray bytes) {
  jint length = (*env)->GetArrayLength(env, bytes);
  for (jint done = 0, count; done < length; done += count) {
    count = write_from(env, fd, bytes, done, length - done);
    if (count <= 0) return count < 0 ? count : -EIO;
  }
  return length;
}

NATIVE(jint, open, jint directory, jbyteArray name, jint flags, jint mode) {
  STRING(path, name);
  return RESULT(openat(directory, path, open_flags(flags), mode));
}

/* Never repeated: Linux frees the descriptor even when it reports EINTR. */
NATIVE(void, close, jint fd) { close(fd); }

NATIVE(jint, read, jint fd, jbyteArray bytes, jint offset, jint length) {
  return length < 0 ? -EINVAL : read_into(env, fd, bytes, offset, length);
}

NATIVE(jint, write, jint fd, jbyteArray bytes, jint offset, jint length) {
  return write_from(env, fd, bytes, offset, length);
}

NATIVE(jint, readFile, jint directory, jbyteArray name, jbyteArray bytes) {
  STRING(path, name);
  CLOSED_ON_RETURN int fd = RESULT(openat(directory, path, open_flags(0)));
  return fd < 0 ? fd : read_into(env, fd, bytes, 0, (*env)->GetArrayLength(env, bytes));
}

NATIVE(jint, writeFile, jint directory, jbyteArray name, jint flags, jint mode, jbyteArray bytes) {
  STRING(path, name);
  CLOSED_ON_RETURN int fd = RESULT(openat(directory, path, open_flags(flags | CONSTANT(WRITE)), mode));
  return fd < 0 ? fd : write_whole(env, fd, bytes);
}

/* O_TRUNC would free the file's block, and have ext4 write the new one out at once. */
NATIVE(jint, overwriteFile, jint directory, jbyteArray name, jint mode, jbyteArray bytes) {
  STRING(path, name);
  int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  CLOSED_ON_RETURN int fd = RESULT(openat(directory, path, flags, mode));
  struct stat old;
  if (fd < 0 || fstat(fd, &old) < 0) return fd < 0 ? fd : -errno;
  if (!S_ISREG(old.st_mode) || old.st_nlink != 1) return -EMLINK;
  if ((jint)(old.st_mode & ~S_IFMT) != mode && fchmod(fd, (mode_t)mode) < 0) return -errno;
  jint length = write_whole(env, fd, bytes);
  return length < 0 || old.st_size <= length ? length : RESULT(ftruncate(fd, length));
}

NATIVE(jint, rename, jbyteArray from_name, jbyteArray to_name) {
  STRING(from, from_name);
  STRING(to, to_name);
  return RESULT(rename(from, to));
}

NATIVE(jint, readDirectory, jint fd, jbyteArray bytes) {
  _Alignas(8) jbyte chunk[CHUNK];
  jint count = RESULT(syscall(SYS_getdents64, fd, chunk, smaller((*env)->GetArrayLength(env, bytes), CHUNK)));
  if (count > 0) (*env)->SetByteArrayRegion(env, bytes, 0, count, chunk);
  return count;
}

NATIVE(jint, mkdir, jint directory, jbyteArray name, jint mode) {
  STRING(path, name);
  return RESULT(mkdirat(directory, path, (mode_t)mode));
}

NATIVE(jint, unlink, jint directory, jbyteArray name, jboolean is_directory) {
  STRING(path, name);
  return RESULT(unlinkat(directory, path, is_directory ? AT_REMOVEDIR : 0));
}

NATIVE(jint, chmod, jbyteArray name, jint mode) {
  STRING(path, name);
  return RESULT(chmod(path, (mode_t)mode));
}

NATIVE(jint, chown, jint fd, jint uid, jint gid) {
  return RESULT(fchownat(fd, "", (uid_t)uid, (gid_t)gid, AT_EMPTY_PATH));
}

NATIVE(jint, checkWritable, jbyteArray name) {
  STRING(path, name);
  return RESULT(faccessat(AT_FDCWD, path, W_OK, AT_EACCESS));
}

NATIVE(jint, stat, jint directory, jbyteArray name, jboolean follow, jlongArray fields) {
  STRING(path, name);
  struct statx s = {0};
  int flags = AT_EMPTY_PATH | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC | (follow ? 0 : AT_SYMLINK_NOFOLLOW);
  jint result = RESULT(statx(directory, path, flags, STATX_BASIC_STATS | STATX_MNT_ID, &s));
  jlong values[] = {s.stx_mode, s.stx_uid, s.stx_gid, s.stx_nlink, (jlong)s.stx_blocks, (jlong)s.stx_ino,
                    (jlong)makedev(s.stx_dev_major, s.stx_dev_minor), (jlong)s.stx_mnt_id,
                    s.stx_ctime.tv_sec * 1000 + s.stx_ctime.tv_nsec / 1000000};
  (*env)->SetLongArrayRegion(env, fields, 0, sizeof values / sizeof *values, values);
  return result;
}

NATIVE(jint, tryLock, jint fd, jboolean shared) {
  return RESULT(flock(fd, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB));
}

NATIVE(jint, matchGlob, jbyteArray glob, jbyteArray name) {
  STRING(pattern, glob);
  STRING(path, name);
  return fnmatch(pattern, path, FNM_NOESCAPE | FNM_LEADING_DIR) == 0;
}

NATIVE(jstring, describeError, jint number) {
  char text[128];
  return (*env)->NewStringUTF(env, strerror_r(number, text, sizeof text));
}
