package allot.linux.checkup;

import allot.core.config.Words;
import allot.linux.cgroup.Hierarchy;
import allot.linux.sys.KernelText;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The kernel's age, its controllers, and whether they reach the agent.
 *
 * @param root what to put before each absolute path: empty for this machine
 */
public record KernelCheck(String root) {
  private static final List<String> NEEDED = List.of("cpuset", "memory", "pids");
  private static final Pattern RELEASE = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})");
  private static final int FIRST_WITH_PIDFDS = 5_003;

  public List<Finding> release(String release) {
    Matcher number = RELEASE.matcher(release);
    if (!number.lookingAt()
        || Integer.parseInt(number.group(1)) * 1000 + Integer.parseInt(number.group(2))
            >= FIRST_WITH_PIDFDS) {
      return List.of();
    }
    String install =
        hasDnf() ? "sudo dnf upgrade kernel" : "sudo apt-get install linux-image-generic";
    return List.of(
        Finding.fault(
            "Kernel",
            "allot needs pidfds, which came with Linux 5.3",
            install + " && sudo reboot"));
  }

  public List<Finding> controllers(List<Hierarchy> mounts) {
    List<Finding> found = new ArrayList<>();
    for (String option : words("/proc/cmdline")) {
      if (option.startsWith("cgroup_disable=") && NEEDED.stream().anyMatch(option::contains)) {
        String remove =
            hasDnf()
                ? "sudo grubby --update-kernel=ALL --remove-args=" + Finding.word(option)
                : "sudo sed -i 's/cgroup_disable=[a-z,_]*//' /etc/default/grub && sudo update-grub";
        found.add(
            Finding.warning(
                "cgroups", "the kernel was booted with " + option, remove + " && sudo reboot"));
      }
    }
    boolean hasVersion2 = mounts.stream().anyMatch(mount -> mount.version() == 2);
    boolean someOnVersion1 =
        mounts.stream()
            .filter(mount -> mount.version() == 1)
            .anyMatch(mount -> mount.controllers().stream().anyMatch(NEEDED::contains));
    if (!hasVersion2 || someOnVersion1) {
      found.add(
          Finding.warning(
              "cgroups",
              "the kernel can hold jobs' limits only on a host with its controllers on v2",
              bootWith("systemd.unified_cgroup_hierarchy=1")));
    }
    return found;
  }

  private String bootWith(String option) {
    return (hasDnf()
            ? "sudo grubby --update-kernel=ALL --args=" + option
            : "echo 'GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX "
                + option
                + "\"' | sudo tee -a /etc/default/grub && sudo update-grub")
        + " && sudo reboot";
  }

  /** For an agent that is an ordinary user's, and so has what systemd gives that user. */
  public List<Finding> delegationTo(int id) {
    String uid = Integer.toUnsignedString(id);
    String top = "/sys/fs/cgroup";
    if (!has("/run/systemd/system") || !has(top + "/cgroup.controllers")) {
      return List.of();
    }
    String manager = top + "/user.slice/user-" + uid + ".slice/user@" + uid + ".service";
    if (!has(manager)) {
      return List.of(
          Finding.warning(
              "Delegation",
              "uid " + uid + " has no systemd manager to give its agent a cgroup",
              "sudo loginctl enable-linger " + uid));
    }
    List<String> missing = new ArrayList<>(NEEDED);
    missing.retainAll(words(top + "/cgroup.controllers"));
    missing.removeAll(words(manager + "/cgroup.controllers"));
    String dropIn = "/etc/systemd/system/user@.service.d";
    return missing.isEmpty()
        ? List.of()
        : List.of(
            Finding.warning(
                "Delegation",
                "systemd does not delegate " + String.join(" or ", missing) + " to users",
                ("sudo mkdir -p %s && printf '[Service]\\nDelegate=cpuset cpu memory pids\\n'"
                        + " | sudo tee %s/allot.conf && sudo systemctl daemon-reload")
                    .formatted(dropIn, dropIn)));
  }

  /** Whether a running agent's root still has the controllers that it found at its start. */
  public List<Finding> stillHandedDown(String cgroup, List<String> announced, String restart) {
    if (!has(cgroup + "/cgroup.subtree_control")) {
      return List.of(); // the agent makes it again for the next job
    }
    List<String> lost = new ArrayList<>(announced);
    lost.removeAll(words(cgroup + "/cgroup.subtree_control"));
    return lost.isEmpty()
        ? List.of()
        : List.of(
            Finding.fault(
                "Delegation",
                "something has turned " + String.join(" and ", lost) + " off in " + cgroup,
                restart));
  }

  private List<String> words(String path) {
    return Words.split(KernelText.readOrEmpty(root + path));
  }

  private boolean hasDnf() {
    return has("/usr/bin/dnf");
  }

  private boolean has(String path) {
    return new File(root + path).exists();
  }
}
