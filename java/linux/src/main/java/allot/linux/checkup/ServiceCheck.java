package allot.linux.checkup;

import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Stat;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What stands between users and the system agent: its unit, its socket and its files' owners.
 *
 * @param root what to put before each absolute path: empty for this machine
 */
public record ServiceCheck(String root) {
  private static final int OTHERS_MAY_ENTER = 0001;
  private static final int OTHERS_MAY_WRITE = 0002;
  private static final int GROUP_MAY_WRITE = 0020;

  /** Whether systemd runs here and has allot.service. */
  public boolean hasUnit() {
    return has("/run/systemd/system")
        && Stream.of("/etc", "/lib", "/usr/lib")
            .anyMatch(prefix -> has(prefix + "/systemd/system/allot.service"));
  }

  public List<Finding> unit() {
    if (!hasUnit() || has("/etc/systemd/system/multi-user.target.wants/allot.service")) {
      return List.of();
    }
    return List.of(
        Finding.warning("Agent", "it will not start at boot", "sudo systemctl enable allot"));
  }

  /** Why nobody, or with {@code shared} not every user, can connect at a path. */
  public List<Finding> socket(Path socket, boolean shared) {
    List<Finding> found = new ArrayList<>();
    String sudo = shared ? "sudo " : "";
    for (Path above = socket.getParent(); shared && above != null; above = above.getParent()) {
      Stat directory = stat(above.toString());
      if (directory != null && (directory.mode() & OTHERS_MAY_ENTER) == 0) {
        found.add(
            Finding.fault(
                "Socket", "users cannot enter " + above, "sudo chmod a+x " + Finding.word(above)));
      }
    }
    Stat file = stat(socket.toAbsolutePath().toString());
    String word = Finding.word(socket);
    if (file != null && !file.isSocket()) {
      found.add(
          Finding.fault(
              "Socket",
              "it is not a socket",
              sudo + "mv " + word + " " + Finding.word(socket + ".old")));
    } else if (file != null && shared && (file.mode() & OTHERS_MAY_WRITE) == 0) {
      found.add(Finding.fault("Socket", "users cannot connect to it", "sudo chmod 666 " + word));
    }
    return found;
  }

  /** A configuration can name commands, which the system agent runs as root. */
  public List<Finding> configuration() {
    List<String> paths =
        new ArrayList<>(List.of("/etc/allot", "/etc/allot/allot.conf", "/etc/allot/config.d"));
    KernelText.entries(root + "/etc/allot/config.d")
        .forEach(path -> paths.add(path.substring(root.length())));
    List<Finding> found = new ArrayList<>();
    for (String path : paths) {
      Stat file = stat(path);
      if (file != null
          && (file.uid() != 0
              || (file.mode() & OTHERS_MAY_WRITE) != 0
              || (file.gid() != 0 && (file.mode() & GROUP_MAY_WRITE) != 0))) {
        String word = Finding.word(path);
        found.add(
            Finding.warning(
                "Configuration",
                "someone other than root can write " + path + ", and so run commands as root",
                "sudo chown root " + word + " && sudo chmod go-w " + word));
      }
    }
    return found;
  }

  private @Nullable Stat stat(String path) {
    try {
      return Stat.ofTarget(root + path);
    } catch (Errno hidden) {
      return null;
    }
  }

  private boolean has(String path) {
    return new File(root + path).exists();
  }
}
