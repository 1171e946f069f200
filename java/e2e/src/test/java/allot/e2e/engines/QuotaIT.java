package allot.e2e.engines;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Command;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Project quotas on loop images. An agent is slow to start in the guest, so each test is long. */
@Tag("site")
class QuotaIT {
  private static final long FIRST_ID = 2_000_000_000;
  private static final long MIB = 1 << 20;
  private static final String EXT4 = "mkfs.ext4 -q -O quota,project";

  /** Prints the directory's project. */
  private static final String PROJECT = "cd $TMPDIR; set -- $(lsattr -pd .); echo $1; ";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Path mount;
  private Agent agent;

  @AfterEach
  void unmount() {
    root("rm -f /etc/projid; umount -l $MOUNT");
  }

  @Test
  void ext4StopsAWriteAndIdsAreNeitherSharedNorLeftBehind() {
    mount(EXT4, "prjquota");
    root("echo named:" + FIRST_ID + " >/etc/projid; cd $MOUNT; mkdir site");
    root("chattr -p " + (FIRST_ID + 1) + " $MOUNT/site");
    startAgent();
    aWriteIsStopped("Disk quota exceeded");

    Running first = job(PROJECT + "cat").start();
    assertThat(first.awaitLines(1)).containsExactly(Long.toString(FIRST_ID + 2));
    assertThat(job(PROJECT).run().lines()).containsExactly(Long.toString(FIRST_ID + 3));
    assertThat(limits()).containsExactly("#" + (FIRST_ID + 2) + " 8192");

    anOwnerWhoLeavesTheProjectIsKilled();

    agent.kill();
    agent.start();
    first.finish().succeeded();
    nothingIsLeft();
  }

  @Test
  void xfsStopsAWriteAndAQuotaThatCannotBeAppliedRefusesTheJob() {
    mount("mkfs.xfs -q", "prjquota");
    startAgent();
    aWriteIsStopped("No space left on device");
    anOwnerWhoLeavesTheProjectIsKilled();
    nothingIsLeft();

    root("xfs_quota -x -c 'disable -p' $MOUNT");

    assertThat(job("echo ran").run().exited(125).said("no project quotas").out()).isEmpty();
    nothingIsLeft();
  }

  @Test
  void aFileSystemThatOnlyCountsIsNotAnnouncedAndAMountInScratchIsSpared() {
    mount(EXT4, "defaults");
    agent = sandbox.agent("EXECUTE = " + mount.resolve("execute")).start();
    assertThat(agent.self().text("DiskEnforcement")).isEqualTo("watched");
    assertThat(agent.log()).contains("mounted with prjquota");
    Path precious = sandbox.file("precious", "kept");

    agent
        .job(
            "-d 1M",
            "cd $TMPDIR; mkdir m; touch other; mount --bind " + precious.getParent() + " m")
        .run()
        .succeeded();

    assertThat(precious).hasContent("kept");
    assertThat(root("ls $MOUNT/execute/*/tmp")).containsExactly("m");
    assertThat(agent.log()).contains("cannot remove");
  }

  private void mount(String mkfs, String options) {
    mount = sandbox.directory().resolve("disk");
    root(
        "modprobe loop; mkdir $MOUNT; truncate -s 320M $MOUNT.img; "
            + (mkfs + " $MOUNT.img; mount -o loop," + options + " $MOUNT.img $MOUNT"));
  }

  private void startAgent() {
    agent = sandbox.agent("NUM_CPUS = 2", "EXECUTE = " + mount.resolve("execute")).start();
    assertThat(agent.self().text("DiskEnforcement")).as(agent.log()).isEqualTo("kernel");
    assertThat(agent.log()).contains("disk kernel");
  }

  private void aWriteIsStopped(String error) {
    String script = "cd $TMPDIR; mkdir in; head -c 20M /dev/zero >in/data; stat -c %s in/data";

    String size = job(script).run().succeeded().said(error).out().strip();

    assertThat(Long.parseLong(size)).isBetween(6 * MIB, 8 * MIB);
  }

  private void anOwnerWhoLeavesTheProjectIsKilled() {
    job("cd $TMPDIR; chattr -P -p 0 . && head -c 20M /dev/zero >data && cat")
        .start()
        .awaitEnd()
        .exited(137)
        .said("writing more than its 8 MiB");
  }

  private void nothingIsLeft() {
    agent.awaitIdle();
    assertThat(mount.resolve("execute")).isEmptyDirectory();
    assertThat(limits()).isEmpty();
  }

  /** Each project that has a hard limit, with that limit in KiB. */
  private List<String> limits() {
    return root("xfs_quota -f -x -c 'report -p -b -n -N' $MOUNT").stream()
        .map(line -> line.split(" +"))
        .filter(words -> words.length > 3 && !words[3].equals("0"))
        .map(words -> words[0] + " " + words[3])
        .toList();
  }

  private Command job(String script) {
    return agent.job("-d 8M", script).as(User.ORDINARY);
  }

  private List<String> root(String script) {
    return sandbox
        .shell("set -e; " + script)
        .env("MOUNT", mount.toString())
        .run()
        .succeeded()
        .lines();
  }
}
