package allot.linux.host;

import allot.core.machine.Host;
import allot.core.machine.Host.Bound;
import allot.core.resource.Amounts;
import allot.core.topology.Placement;
import allot.core.topology.Topology;
import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Hierarchy;
import allot.linux.cgroup.OuterLimits;
import allot.linux.cgroup.ProcessCgroups;
import allot.linux.process.Self;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Finds what this process may give out: the machine, cut down to any allocation that it is in. */
public final class HostProbe {
  /**
   * All that a probe found.
   *
   * @param skipped each value that was meant as a bound but could not be read, with the cause
   */
  public record Survey(Host host, List<Hierarchy> cgroups, List<String> skipped) {}

  private HostProbe() {}

  /** Logs a warning for each value that it has to skip. */
  public static Host detect(Map<String, String> environment) {
    Survey survey = survey(environment);
    for (String skipped : survey.skipped()) {
      LoggerFactory.getLogger(HostProbe.class).warn("{}", skipped);
    }
    return survey.host();
  }

  public static Survey survey(Map<String, String> environment) {
    try {
      return narrow(
          Hardware.detect(), Hierarchy.mounted(), ProcessCgroups.of(Self.pid()), environment);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The part of a machine that is within every bound. */
  static Survey narrow(
      Host machine, List<Hierarchy> cgroups, ProcessCgroups self, Map<String, String> environment) {
    Topology atHand = machine.topology();
    Findings findings = new Findings();
    findings.add(Amounts.CPUS, atHand.cpus().size(), "affinity, CPUs " + atHand.cpus());
    findings.add(Amounts.MEMORY, machine.memoryMib(), Host.INSTALLED_MEMORY);
    for (Hierarchy hierarchy : cgroups) {
      // A container may see only the top of its mount, which is then its own cgroup.
      Cgroup own = Objects.requireNonNullElse(hierarchy.cgroupOf(self), hierarchy.top());
      OuterLimits.from(own, hierarchy).forEach(findings::add);
    }
    Optional<List<String>> gpus = EngineBounds.read(environment, findings);

    List<Bound> bounds = findings.bounds();
    int cpus = (int) Host.smallest(bounds, Amounts.CPUS).orElseThrow();
    long mostGpus = Host.smallest(bounds, Host.GPUS).orElse(Long.MAX_VALUE);
    Host host =
        new Host(
            machine.hostname(),
            machine.arch(),
            atHand.restrictTo(Placement.place(atHand, atHand.cpus(), cpus)),
            Host.smallest(bounds, Amounts.MEMORY).orElseThrow(),
            machine.swapKib(),
            bounds,
            gpus.map(ids -> ids.stream().limit(mostGpus).toList()));
    return new Survey(host, cgroups, findings.skipped());
  }
}
