package allot.benchmarks;

import allot.core.device.DeviceSet;
import allot.core.topology.CpuSet;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.EnclosureSpec;
import allot.linux.enforce.Enforcer;
import allot.linux.enforce.FinalUsage;
import allot.linux.host.HostProbe;
import allot.linux.process.Pidfd;
import allot.linux.process.ProcessStat;
import allot.linux.process.Self;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** A slot in a real cgroup tree: made, limited, entered by a process, killed, read and removed. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods
public class SlotLifeBenchmark extends Stage {
  private static final long TIMEOUT_MILLIS = 10_000;

  private Enforcer enforcer;
  private CpuSet cpu;
  private Process sleeper;
  private Pidfd handle;
  private long slots;

  @Setup
  public void makeTree() throws IOException {
    String name = "allot-bench-" + Self.pid();
    CpuSet cpus = HostProbe.detect(Map.of()).topology().cpus();
    enforcer =
        Enforcer.open(
            new Enforcer.Options(
                Optional.of(name), Path.of(name), Optional.empty(), cpus, Map.of()));
    cpu = CpuSet.of(enforcer.usableCpus().stream().limit(1).toArray());
  }

  @Setup(Level.Invocation)
  public void startProcess() throws IOException {
    sleeper = new ProcessBuilder("sleep", "60").start();
    ProcessStat started = Objects.requireNonNull(ProcessStat.read((int) sleeper.pid()));
    handle = Pidfd.open(started.id()).orElseThrow();
  }

  @Benchmark
  public FinalUsage live() throws IOException {
    String slot = "ungrouped/slot1_" + ++slots;
    Enclosure enclosure =
        enforcer.enclosure(
            new EnclosureSpec(
                slot,
                cpu,
                0,
                128,
                128,
                1024,
                true,
                0,
                DeviceSet.EMPTY,
                0,
                handle.id(),
                null,
                "A=b"));
    enclosure.enter(handle);
    return enclosure.destroy(TIMEOUT_MILLIS).orElseThrow();
  }

  @TearDown(Level.Invocation)
  public void reapProcess() throws InterruptedException {
    handle.close();
    sleeper.destroyForcibly().waitFor();
  }

  @TearDown
  public void removeTree() throws IOException {
    enforcer.close(true);
  }
}
