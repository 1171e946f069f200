package allot.linux.scratch;

import allot.linux.enforce.Level;
import allot.linux.files.Directories;
import allot.linux.files.ShortNames;
import allot.linux.process.Self;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;

/**
 * EXECUTE, where scratch directories go, and how well its file system can hold them.
 *
 * @param whyWatched why there are no quotas, with the cure
 */
public record ScratchSpace(Path execute, Optional<String> whyWatched) {
  private static final long TRIAL_KIB = 1024;

  /**
   * Finds the level by trying, and leaves nothing behind. EXECUTE need not exist yet.
   *
   * @throws IOException if we are root and another user could swap EXECUTE
   */
  public static ScratchSpace open(Path execute) throws IOException {
    if (Self.uid() != 0) {
      return watched(execute, "only root can set quotas");
    }
    Path existing = execute.toAbsolutePath();
    while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    Path real;
    try {
      real = Directories.makeTrusted(existing);
    } catch (IOException e) {
      throw new IOException("EXECUTE = " + execute + ": " + e.getMessage(), e);
    }
    try {
      ProjectQuota.requireEnforced(real.toString());
      Scratch trial = new Scratch(real.resolve("allot_trial_" + Self.pid()));
      try {
        trial.make(0, 0, TRIAL_KIB);
      } finally {
        trial.remove();
      }
      return new ScratchSpace(execute, Optional.empty());
    } catch (IOException e) {
      return watched(
          execute,
          e.getMessage()
              + "; put EXECUTE on ext4 or XFS mounted with prjquota, under Linux 5.14 or later");
    }
  }

  private static ScratchSpace watched(Path execute, String cause) {
    return new ScratchSpace(execute, Optional.of("disk is only watched: " + cause));
  }

  public Level level() {
    return whyWatched.isEmpty() ? Level.KERNEL : Level.WATCHED;
  }

  /** Agents may share an EXECUTE, so a job's number would not do as the name. */
  public Scratch newName() {
    return new Scratch(execute.resolve(ShortNames.random()));
  }

  /** Makes a job's directory afresh. At the kernel level, a quota that fails is an error. */
  public void create(Scratch scratch, int uid, int gid, long kib) throws IOException {
    scratch.make(uid, gid, level() == Level.KERNEL ? kib : Scratch.NO_QUOTA);
  }
}
