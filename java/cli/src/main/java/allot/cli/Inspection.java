package allot.cli;

import allot.agent.setup.SetupLoader;
import allot.cli.client.AgentAddress;
import allot.cli.view.AdView;
import allot.cli.view.Checkup;
import allot.core.InputException;
import allot.linux.checkup.DriverCheck;
import allot.linux.checkup.Finding;
import allot.linux.checkup.KernelCheck;
import allot.linux.checkup.ServiceCheck;
import allot.linux.checkup.SystemFiles;
import allot.linux.host.HostProbe.Survey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The part of {@code allot doctor} that looks at the machine itself, whatever an agent says. */
final class Inspection {
  private static final String RESTART_UNIT = "sudo systemctl restart allot";
  private static final Map<String, String> CONTROLLERS =
      Map.of(
          "CpuEnforcement", "cpuset", "MemoryEnforcement", "memory", "ProcessEnforcement", "pids");

  private final KernelCheck kernel = new KernelCheck(SystemFiles.HERE);
  private final ServiceCheck service = new ServiceCheck(SystemFiles.HERE);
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

  void kernel() {
    String release = System.getProperty("os.version");
    checkup.note("Kernel", "Linux " + release + ", " + survey.host().arch());
    kernel.release(release).forEach(checkup::add);
  }

  void controllers() {
    kernel.controllers(survey.cgroups()).forEach(checkup::add);
  }

  /** Any agent but the system's may be in a container, which was never meant to have the cards. */
  void driver() {
    DriverCheck driver = new DriverCheck(SystemFiles.HERE);
    checkup.note("GPU driver", driver.summary());
    for (Finding finding : driver.findings()) {
      checkup.add(system ? finding : finding.asWarning());
    }
  }

  void socket() {
    service.socket(address.socket(), system).forEach(checkup::add);
  }

  void absentAgent() {
    if (address.kind() == AgentAddress.Kind.PERSONAL) {
      checkup.note("Agent", "none is running; " + address.howToStart());
    } else if (hasUnit()) {
      checkup.add(
          new Finding(
              "Agent",
              true,
              "none is running; `journalctl -u allot` has its log",
              "sudo systemctl reset-failed allot; " + RESTART_UNIT));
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
      checkup.add(
          new Finding(
              "Agent",
              false,
              "not this command's version; jobs survive a restart",
              restart(agent)));
    }
    List<String> announced = new ArrayList<>();
    CONTROLLERS.forEach(
        (level, controller) -> {
          if (agent.text(level).equals("kernel")) {
            announced.add(controller);
          }
        });
    Collections.sort(announced);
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

  /** Only as the agent's user and within its bounds would the files read as they will for it. */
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
      checkup.add(
          new Finding(
              "Configuration",
              true,
              "the next agent would not start; correct " + Complaints.describe(e),
              (system ? "sudo " : "") + "allot reload  # after the correction"));
    }
  }

  private String restart(AdView agent) {
    return hasUnit() ? RESTART_UNIT : "kill " + agent.number("Pid") + "  # and start it again";
  }

  private boolean hasUnit() {
    return system && service.hasUnit();
  }
}
