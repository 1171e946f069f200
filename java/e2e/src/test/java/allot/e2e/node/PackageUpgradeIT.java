package allot.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import allot.cli.Version;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** From the released version to this one by each package manager, under users' jobs. */
@Tag("systemd")
@Tag("released")
class PackageUpgradeIT {
  /** What cgroups/guest/old-packages makes. */
  private static final Path OLD = Product.SOURCE.resolve("target/old-packages");

  private static final Path CONFIG = Path.of("/etc/allot/allot.conf");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Node node;
  private Tenant tenant;

  @AfterEach
  void leaveTheGuestClean() {
    node.root("systemctl stop allot allot.scope || true; rm -rf /var/lib/allot /etc/allot");
  }

  @Test
  void withDpkg() throws Exception {
    node = new Node(sandbox);
    node.prepareForPackages();
    node.root("dpkg -i " + OLD + "/allot.deb");

    upgradeUnderJobs("dpkg -i " + Packages.deb());

    tenant.wrapper().type("exit 7\n").awaitEnd().exited(7);
    node.root("dpkg -P allot");
  }

  @Test
  void withRpm() throws Exception {
    node = new Node(sandbox);
    String rpm = "rpm --dbpath /run/rpm ";
    node.command("sh", "-c", rpm + "-i " + Packages.rpm()).run().exited(1).said("jre-21-headless");
    node.root(rpm + "-i %s/system.rpm %s/allot.rpm".formatted(OLD, OLD));
    assertThat(node.unit("UnitFileState")).isEqualTo("enabled");

    upgradeUnderJobs(rpm + "-U " + Packages.rpm());

    assertThat(node.command("sh", "-c", rpm + "-V allot").run().lines())
        .singleElement()
        .asString()
        .endsWith(" c " + CONFIG);
    assertThat(Path.of(CONFIG + ".rpmnew")).doesNotExist();
    Path archived = Path.of("/usr/lib/allot/lib/classes.home");
    FileTime before = Files.getLastModifiedTime(archived);
    node.root(rpm + "--reinstall " + OLD + "/system.rpm");
    assertThat(Files.getLastModifiedTime(archived)).as("after a new Java").isGreaterThan(before);

    long agent = node.query("agent").get(0).number("Pid");
    assertThat(node.root(rpm + "-e allot").out())
        .contains("run on, within the limits that the kernel holds: " + tenant.job().number());
    assertThat(Machine.isAlive(agent)).isFalse();
    tenant.isAliveAndHeld();
    assertThat(Machine.read(Path.of(CONFIG + ".rpmsave"))).endsWith("# edited");
    assertThat(
            node.root("find /usr/lib /usr/bin /etc/systemd/system -maxdepth 2 -name 'allot*'")
                .out())
        .isEmpty();

    node.root(rpm + "-i " + Packages.rpm());
    assertThat(jobNumbers()).containsExactly(tenant.job().number());
    tenant.wrapper().type("exit 7\n").awaitEnd().exited(7);
    node.root(rpm + "-e allot");
  }

  /** Leaves the tenant's job running. */
  private void upgradeUnderJobs(String upgrade) throws Exception {
    Machine.write(
        Path.of("/etc/allot/config.d/50-site"),
        """
        JOB_MAX_PROCESSES = 64
        MACHINE_RESOURCE_Port = only
        MACHINE_RESOURCE_DEVICES_Port = %s
        """
            .formatted(Tenant.DEVICE));
    node.root("echo '# edited' >>" + CONFIG + "; systemctl reload allot");
    assertThat(node.query("agent").get(0).text("Version")).isNotEqualTo(Version.NUMBER);
    tenant = new Tenant(node, User.ORDINARY, 256, true);
    Tenant other = new Tenant(node, User.OTHER, 128, false);
    Job waiter = Job.start(node.command("allot", "run", "-m", "128M").as(User.OTHER));
    List<Long> numbers = Await.value("the third job", this::jobNumbers, all -> all.size() == 3);

    Result upgraded = node.root(upgrade);

    assertThat(upgraded.err()).doesNotContain("allot: ");
    assertThat(node.query("agent").get(0).text("Version")).isEqualTo(Version.NUMBER);
    assertThat(Machine.read(CONFIG)).endsWith("# edited");
    String process = "/proc/" + node.unit("MainPID");
    assertThat(Files.readString(Path.of(process, "maps"))).containsPattern("classes-\\S+\\.jsa\n");
    assertThat(node.root("ls -l " + process + "/fd").out()).doesNotContain(".jar (deleted)");
    assertThat(jobNumbers()).isEqualTo(numbers);
    tenant.isAliveAndHeld();
    other.isAliveAndHeld();
    assertThat(waiter.hasStarted()).isFalse();

    other.wrapper().type("exit 3\n").awaitEnd().exited(3);
    assertThat(waiter.awaitStart().number()).isEqualTo(numbers.get(2));
    waiter.release();
  }

  private List<Long> jobNumbers() throws Exception {
    return node.query("jobs").stream().map(job -> job.number("ClusterId")).sorted().toList();
  }
}
