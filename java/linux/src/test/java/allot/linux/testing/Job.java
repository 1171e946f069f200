package allot.linux.testing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.device.DeviceSet;
import allot.core.topology.CpuSet;
import allot.linux.enforce.EnclosureSpec;
import allot.linux.event.Peer;
import allot.linux.process.Caller;
import allot.linux.process.ProcessId;
import allot.linux.sys.Native;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real caller. Once started, its processes have the connection as their input and output. */
public record Job(Process launcher, Peer peer, Caller caller) {
  public static final String MARK = "SPECIMEN_JOB=1";
  public static final int MAX_PROCESSES = 64;

  public int pid() {
    return peer.pid();
  }

  public EnclosureSpec spec(String cgroup, CpuSet cpus, long memoryMib, int depth) {
    return spec(cgroup, cpus, 0, memoryMib, true, depth);
  }

  public EnclosureSpec spec(
      String cgroup, CpuSet cpus, int weight, long memoryMib, boolean whole, int depth) {
    ProcessId supervisor = caller.supervisor() == null ? null : caller.supervisor().id();
    return new EnclosureSpec(
        cgroup,
        cpus,
        weight,
        memoryMib,
        memoryMib,
        MAX_PROCESSES,
        whole,
        0,
        DeviceSet.EMPTY,
        depth,
        caller.process().id(),
        supervisor,
        MARK);
  }

  /** Lets the command start, or gives it an empty line to read. */
  public void proceed() throws IOException {
    assertThat(peer.write(new byte[] {'\n'}, 0, 1)).isOne();
  }

  /** Null once every process that had the connection has gone. */
  public String readLine() throws IOException {
    StringBuilder line = new StringBuilder();
    byte[] next = new byte[1];
    while (true) {
      assertThat(Native.poll(peer.fd(), Native.READABLE, Lab.PATIENCE_MILLIS)).isOne();
      if (peer.read(next, 0, 1) < 0) {
        return null;
      }
      if (next[0] == '\n') {
        return line.toString();
      }
      line.append((char) next[0]);
    }
  }

  public void awaitReady() throws IOException {
    assertThat(readLine()).isEqualTo("ready");
  }

  public void awaitFirstProcess() {
    assertThat(caller.process().awaitExit(Lab.PATIENCE_MILLIS)).isTrue();
  }

  /** Whether every process that had the connection has gone by now, by the kernel's own count. */
  public boolean isGone() throws IOException {
    int count;
    do {
      count = peer.read(new byte[4096], 0, 4096);
    } while (count > 0);
    return count < 0;
  }

  /** A file of the first process's directory in /proc. */
  public String proc(String file) throws IOException {
    return Files.readString(Path.of("/proc/" + pid(), file)).strip();
  }
}
