package allot.linux.cgroup;

import allot.core.machine.LoginShare;
import allot.core.topology.CpuSet;
import allot.linux.sys.KernelText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Limits on {@code user.slice}, which holds every login. They are set through systemd, which would
 * otherwise put its own values back, and last until they are lifted or the machine restarts.
 */
public final class LoginSlice {
  private static final String UNIT = "user.slice";
  private static final String CPUS = "AllowedCPUs";
  private static final String MEMORY = "MemoryMax";
  private static final String SWAP = "MemorySwapMax";

  /**
   * Exists while limits are set. Its lines are the format's version, the state directory of the
   * agent that set them, and the properties as they were before.
   */
  private static final Path RECORD = Path.of("/run/allot-login-limits");

  private final Cgroup slice;
  private final Systemd systemd = new Systemd(Map.of());

  public LoginSlice(Cgroup slice) {
    this.slice = slice;
  }

  /** Whether the limits that are set, if any, are those of the agent with this state directory. */
  public boolean isLimitedBy(Path state) throws IOException {
    return Files.exists(RECORD) && Files.readAllLines(RECORD).get(1).equals(state.toString());
  }

  /** Whether the kernel has these limits. */
  public boolean has(LoginShare share) throws IOException {
    return (share.cpus().isEmpty() || slice.readLine("cpuset.cpus").equals(share.cpus().toString()))
        && (share.memoryMib() == 0 || memoryLimitMib() == share.memoryMib());
  }

  /** 0 if there is none. */
  public long memoryLimitMib() throws IOException {
    return Math.max(0, KernelText.number(slice.readLine("memory.max")) >> 20);
  }

  /** The memory that the kernel could take from logins only by killing them. */
  public long heldMib() throws IOException {
    String stat = slice.readLine("memory.stat");
    long bytes = KernelText.number(slice.readLine("memory.current"));
    for (String cache : List.of("active_file", "inactive_file", "slab_reclaimable")) {
      bytes -= KernelText.number(stat, cache);
    }
    return Math.max(0, bytes >> 20);
  }

  /** Sets these limits. What they leave open is as it was before allot set any. */
  public void limit(LoginShare share, Path state) throws IOException {
    if (!Files.exists(RECORD)) {
      String names = String.join(",", CPUS, MEMORY, SWAP);
      String before = systemd.run("systemctl", "show", "--property=" + names, UNIT);
      Path part = Path.of(RECORD + ".new");
      Files.writeString(part, "1\n" + state + "\n" + before);
      Files.move(part, RECORD);
    } else if (!isLimitedBy(state)) {
      throw new IOException("another agent limits them; stop it, and run `sudo allot unfence`");
    }
    set(share);
  }

  /** Puts back what was there before, and returns whether any agent had set limits. */
  public boolean lift() throws IOException {
    if (!Files.exists(RECORD)) {
      return false;
    }
    set(new LoginShare(CpuSet.EMPTY, 0));
    Files.delete(RECORD);
    return true;
  }

  private void set(LoginShare share) throws IOException {
    List<String> command = new ArrayList<>(List.of("systemctl", "set-property", "--runtime", UNIT));
    for (String before : Files.readAllLines(RECORD).stream().skip(2).toList()) {
      String name = before.substring(0, before.indexOf('='));
      if (name.equals(CPUS) ? share.cpus().isEmpty() : share.memoryMib() == 0) {
        // The kernel refuses to empty the cpuset of a cgroup that has processes.
        command.add(before.equals(CPUS + "=") ? before + everyCpu() : before);
      } else if (name.equals(CPUS)) {
        command.add(CPUS + "=" + share.cpus());
      } else {
        command.add(name + "=" + (name.equals(SWAP) ? 0 : share.memoryMib() << 20));
      }
    }
    systemd.run(command.toArray(String[]::new));
    // The cgroup gets the values only while the slice is active.
    systemd.run("systemctl", "start", UNIT);
  }

  private static String everyCpu() throws IOException {
    return Files.readString(Path.of("/sys/devices/system/cpu/possible")).strip();
  }
}
