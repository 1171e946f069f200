package allot.cli;

import allot.agent.setup.SetupLoader;
import allot.cli.client.AgentAddress;
import allot.cli.view.AdView;
import allot.cli.view.Checkup;
import allot.core.InputException;
import allot.linux.cgroup.Hierarchy;
import allot.linux.checkup.DriverCheck;
import allot.linux.checkup.Finding;
import allot.linux.checkup.KernelCheck;
import allot.linux.checkup.ServiceCheck;
import allot.linux.host.HostProbe.Survey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The part of {@code allot doctor} that looks at the machine itself, whatever an agent says. */
final class Inspection {
  private static final String RESTART_UNIT = "sudo systemctl restart allot";
  private static final Map<String, String> CONTROLLERS =
      Map.of(
          "CpuEnforcement", "cpuset", "MemoryEnforcement", "memory", "ProcessEnforcement", "pids");

  private final KernelCheck kernel = new KernelCheck("");
  private final ServiceCheck service = new ServiceCheck("");
  private final Checkup checkup;
  private final Survey survey;
  private final AgentAddress address;
  private final boolean system;

  Inspection(Checkup checkup, Survey survey, AgentAddress address) {
    this.checkup = checkup;
    this.survey = survey;
    this.address = address;
    this.system = address.kind() == AgentAddress.Kind.SYSTEM;
  }

  void machine() {
    String release = System.getProperty("os.version");
    checkup.note("Kernel", "Linux " + release + ", " + survey.host().arch());
    kernel.release(release).forEach(checkup::add);
    cgroups();
    kernel.controllers(survey.cgroups()).forEach(checkup::add);
    DriverCheck driver = new DriverCheck("");
    checkup.note("GPU driver", driver.summary());
    // Any agent but the system's may be in a container, which was never meant to have the cards.
    driver.findings().forEach(finding -> checkup.add(system ? finding : finding.asWarning()));
    checkup.note("Socket", address.socket() + ", " + address.kind().description);
    service.socket(address.socket(), system).forEach(checkup::add);
  }

  private void cgroups() {
    List<String> onVersion1 = new ArrayList<>();
    for (Hierarchy mount : survey.cgroups()) {
      if (mount.version() == 2) {
        String names = String.join(" ", mount.controllers());
        String controllers = names.isEmpty() ? "no controllers" : names;
        checkup.note("cgroups", "v2 at " + mount.top() + ": " + controllers);
      } else {
        onVersion1.addAll(mount.controllers());
      }
    }
    if (survey.cgroups().stream().noneMatch(mount -> mount.version() == 2)) {
      checkup.note("cgroups", "v2 is not mounted");
    }
    if (!onVersion1.isEmpty()) {
      checkup.note("cgroups", "v1, which allot only reads: " + String.join(" ", onVersion1));
    }
  }

  void absentAgent() {
    if (address.kind() == AgentAddress.Kind.PERSONAL) {
      checkup.note("Agent", "none is running; " + address.howToStart());
    } else if (hasUnit()) {
      String cause = "none is running; `journalctl -u allot` has its log";
      String cure = "sudo systemctl reset-failed allot; " + RESTART_UNIT;
      checkup.add(new Finding("Agent", true, cause, cure));
    } else if (system) {
      checkup.add(new Finding("Agent", true, "none is running", "sudo allot agent"));
    } else {
      checkup.fault("Agent", "none is running; " + address.howToStart());
    }
  }

  void silentAgent(String cause) {
    if (hasUnit()) {
      checkup.add(new Finding("Agent", true, cause, RESTART_UNIT));
    } else {
      checkup.fault("Agent", cause + "; if it hangs, kill it and start it again: its jobs survive");
    }
  }

  void runningAgent(AdView agent) {
    if (!agent.text("Version").equals(Version.NUMBER)) {
      String cause = "not this command's version; jobs survive a restart";
      checkup.add(new Finding("Agent", false, cause, restart(agent)));
    }
    List<String> announced =
        CONTROLLERS.entrySet().stream()
            .filter(level -> agent.text(level.getKey()).equals("kernel"))
            .map(Map.Entry::getValue)
            .sorted()
            .toList();
    if (!announced.isEmpty()) {
      kernel
          .stillHandedDown(agent.text("CgroupRoot"), announced, restart(agent))
          .forEach(checkup::add);
    }
    delegationTo((int) agent.number("Uid"));
  }

  void delegationTo(int uid) {
    if (uid != 0 && !system) {
      kernel.delegationTo(uid).forEach(checkup::add);
    }
  }

  void installation() {
    if (system) {
      service.unit().forEach(checkup::add);
      service.configuration().forEach(checkup::add);
    }
  }

  /** The files load here as they would for the agent only under the same user and outer limits. */
  void rereadConfiguration(AdView agent) {
    String file = agent.text("ConfigFile");
    List<String> bounds = survey.host().bounds().stream().map(Object::toString).toList();
    if (file.isEmpty() || !agent.texts("Bounds").equals(bounds)) {
      return;
    }
    Path state = Path.of(agent.text("StateDirectory"));
    try {
      new SetupLoader(Optional.of(Path.of(file)), System.getenv(), survey.host(), state)
          .load(Map.of());
    } catch (InputException e) {
      String cause = "the next agent would not start; correct " + Complaints.describe(e);
      String cure = (system ? "sudo " : "") + "allot reload  # after the correction";
      checkup.add(new Finding("Configuration", true, cause, cure));
    }
  }

  private String restart(AdView agent) {
    return hasUnit() ? RESTART_UNIT : "kill " + agent.number("Pid") + "  # and start it again";
  }

  private boolean hasUnit() {
    return system && service.hasUnit();
  }
}
