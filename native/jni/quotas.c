/* Project ids and their quotas, which ext4 and XFS both offer through these calls. */
#include <linux/dqblk_xfs.h>
#include <linux/fs.h>
#include <linux/quota.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "bridge.h"

#ifndef SYS_quotactl_fd
#define SYS_quotactl_fd 443 /* for headers older than Linux 5.14 */
#endif

static jint control(int fd, unsigned command, jint project, void *data) {
  return RESULT(syscall(SYS_quotactl_fd, fd, QCMD(command, PRJQUOTA), project, data));
}

NATIVE(jlong, getProject, jint fd) {
  struct fsxattr attributes;
  jint result = RESULT(ioctl(fd, FS_IOC_FSGETXATTR, &attributes));
  return result < 0 ? result : (jlong)attributes.fsx_projid;
}

NATIVE(jint, setProject, jint fd, jint project) {
  struct fsxattr attributes;
  jint result = RESULT(ioctl(fd, FS_IOC_FSGETXATTR, &attributes));
  if (result < 0) return result;
  attributes.fsx_projid = (__u32)project;
  attributes.fsx_xflags |= FS_XFLAG_PROJINHERIT;
  return RESULT(ioctl(fd, FS_IOC_FSSETXATTR, &attributes));
}

NATIVE(jint, enforcesProjectQuotas, jint fd) {
  struct fs_quota_stat state = {0};
  jint result = control(fd, Q_XGETQSTAT, 0, &state);
  return result < 0 ? result : (state.qs_flags & FS_QUOTA_PDQ_ENFD) != 0;
}

NATIVE(jint, getQuota, jint fd, jint project, jlongArray fields) {
  struct if_dqblk quota = {0};
  jint result = control(fd, Q_GETQUOTA, project, &quota);
  jlong values[] = {(jlong)quota.dqb_curinodes, (jlong)quota.dqb_bhardlimit, (jlong)quota.dqb_bsoftlimit,
                    (jlong)quota.dqb_ihardlimit, (jlong)quota.dqb_isoftlimit};
  (*env)->SetLongArrayRegion(env, fields, 0, sizeof values / sizeof *values, values);
  return result;
}

NATIVE(jint, setQuota, jint fd, jint project, jlong kib) {
  struct if_dqblk quota = {.dqb_bhardlimit = (__u64)kib, .dqb_valid = QIF_BLIMITS};
  return control(fd, Q_SETQUOTA, project, &quota);
}
