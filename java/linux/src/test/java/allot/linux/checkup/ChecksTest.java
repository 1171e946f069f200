package allot.linux.checkup;

import static org.assertj.core.api.Assertions.assertThat;

import allot.linux.cgroup.FakeCgroups;
import allot.linux.cgroup.Hierarchy;
import allot.linux.event.Listener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each check on a made-up machine, first with its fault and then without. */
class ChecksTest {
  private static final String CARD = "/sys/bus/pci/devices/0000:3b:00.0";
  private static final String LIBRARY = "/usr/lib64/libnvidia-ml.so.";

  @TempDir Path root;
  private String prefix;

  @BeforeEach
  void makeMachine() throws IOException {
    prefix = root.toString();
    chmod("/", "rwxr-xr-x");
  }

  private Path at(String path) {
    return Path.of(prefix + path);
  }

  private void write(String path, String text) throws IOException {
    Files.createDirectories(at(path).getParent());
    Files.writeString(at(path), text + "\n");
  }

  private void link(String path, String target) throws IOException {
    write(target, "");
    Files.deleteIfExists(at(path));
    Files.createSymbolicLink(at(path), at(target));
  }

  private void chmod(String path, String mode) throws IOException {
    Files.setPosixFilePermissions(at(path), PosixFilePermissions.fromString(mode));
  }

  private static void isOne(List<Finding> found, boolean isFault, String cause, String command) {
    assertThat(found).hasSize(1);
    assertThat(found.get(0).isFault()).isEqualTo(isFault);
    assertThat(found.get(0).cause()).contains(cause);
    assertThat(found.get(0).command()).contains(command);
  }

  private Hierarchy mount(int version, String... controllers) {
    return new Hierarchy(version, List.of(controllers), FakeCgroups.at(root), "");
  }

  @Test
  void aKernelWithoutPidfds() {
    KernelCheck check = new KernelCheck(prefix);
    isOne(check.release("5.2.21-generic"), true, "5.3", "apt-get install");
    assertThat(check.release("5.3.0")).isEmpty();
    assertThat(check.release("6.1.0-18-amd64")).isEmpty();
  }

  @Test
  void controllersOnVersion1OrTurnedOff() throws IOException {
    KernelCheck check = new KernelCheck(prefix);
    List<Hierarchy> hybrid = List.of(mount(2), mount(1, "memory"));
    List<Hierarchy> unified = List.of(mount(2, "cpuset", "memory", "pids"));
    assertThat(check.controllers(unified)).isEmpty();
    isOne(check.controllers(hybrid), false, "v2", "update-grub");

    write("/usr/bin/dnf", "");
    isOne(check.controllers(hybrid), false, "v2", "--args=systemd.unified_cgroup_hierarchy=1");
    write("/proc/cmdline", "ro cgroup_disable=memory quiet");
    isOne(check.controllers(unified), false, "cgroup_disable=memory", "--remove-args");
  }

  @Test
  void whatSystemdGivesAUser() throws IOException {
    KernelCheck check = new KernelCheck(prefix);
    String given = "/sys/fs/cgroup/user.slice/user-7.slice/user@7.service/cgroup.controllers";
    write("/run/systemd/system/x", "");
    write("/sys/fs/cgroup/cgroup.controllers", "cpuset cpu io memory pids");
    isOne(check.delegationTo(7), false, "no systemd manager", "enable-linger 7");
    write(given, "cpu memory pids");
    isOne(check.delegationTo(7), false, "delegate cpuset to", "Delegate=cpuset");
    write(given, "cpuset cpu memory pids");
    assertThat(check.delegationTo(7)).isEmpty();
  }

  @Test
  void aControllerTakenFromARunningAgent() throws IOException {
    KernelCheck check = new KernelCheck(prefix);
    write("/tree/cgroup.subtree_control", "memory pids");
    isOne(
        check.stillHandedDown("/tree", List.of("cpuset", "pids"), "again"),
        true,
        "cpuset",
        "again");
    assertThat(check.stillHandedDown("/tree", List.of("pids"), "again")).isEmpty();
  }

  @Test
  void eachLayerOfTheDriver() throws IOException {
    assertThat(new DriverCheck(prefix).findings()).isEmpty();
    write(CARD + "/vendor", "0x10de");
    write(CARD + "/class", "0x030200");
    isOne(new DriverCheck(prefix).findings(), true, "0000:3b:00.0 has no driver", "modprobe");
    link(CARD + "/driver", "/sys/bus/pci/drivers/nouveau");
    isOne(new DriverCheck(prefix).findings(), false, "nouveau", "install nvidia-driver");

    link(CARD + "/driver", "/sys/bus/pci/drivers/nvidia");
    write("/sys/module/nvidia/version", "550.54.15");
    link(LIBRARY + "1", LIBRARY + "550.54.15");
    isOne(new DriverCheck(prefix).findings(), true, "/dev/nvidiactl", "nvidia-modprobe");
    write("/dev/nvidiactl", "");
    write("/dev/nvidia-uvm", "");
    assertThat(new DriverCheck(prefix).findings()).isEmpty();
    assertThat(new DriverCheck(prefix).summary()).contains("1 NVIDIA card", "550.54.15");

    link(LIBRARY + "1", LIBRARY + "560.28.03");
    isOne(new DriverCheck(prefix).findings(), true, "560.28.03", "reboot");
    Files.delete(at(LIBRARY + "1"));
    isOne(new DriverCheck(prefix).findings(), false, "NVML_LIBRARY", "libnvidia-ml1");
  }

  @Test
  void aSocketThatUsersCannotReach() throws IOException {
    ServiceCheck check = new ServiceCheck(prefix);
    Path socket = Path.of("/a b/socket");
    write(socket.toString(), "");
    chmod("/a b", "rwxr-xr-x");
    isOne(check.socket(socket, true), true, "not a socket", "mv '/a b/socket' '/a b/socket.old'");
    Files.delete(at(socket.toString()));

    try (Listener listener = Listener.bind(at(socket.toString()), false)) {
      assertThat(listener.fd()).isNotNegative();
      assertThat(check.socket(socket, false)).isEmpty();
      isOne(check.socket(socket, true), true, "cannot connect", "chmod 666");
      chmod(socket.toString(), "rw-rw-rw-");
      assertThat(check.socket(socket, true)).isEmpty();
      chmod("/a b", "rwx------");
      isOne(check.socket(socket, true), true, "cannot enter /a b", "chmod a+x '/a b'");
    }
  }

  @Test
  void aUnitThatIsNotEnabledAndAFileThatAnyoneCanWrite() throws IOException {
    ServiceCheck check = new ServiceCheck(prefix);
    write("/run/systemd/system/x", "");
    assertThat(check.unit()).isEmpty();
    write("/lib/systemd/system/allot.service", "");
    isOne(check.unit(), false, "boot", "systemctl enable allot");
    write("/etc/systemd/system/multi-user.target.wants/allot.service", "");
    assertThat(check.unit()).isEmpty();

    write("/etc/allot/config.d/gpus", "");
    chmod("/etc/allot/config.d/gpus", "rw-rw-rw-");
    assertThat(check.configuration())
        .anyMatch(finding -> finding.command().endsWith("chmod go-w /etc/allot/config.d/gpus"));
  }
}
