package allot.cli;

import allot.agent.config.Locations;
import allot.agent.setup.SetupLoader;
import allot.classad.ClassAd;
import allot.classad.Value;
import allot.cli.view.AdView;
import allot.cli.view.Checkup;
import allot.core.InputException;
import allot.core.machine.Host;
import allot.core.machine.Setup;
import allot.linux.cgroup.Cgroup;
import allot.linux.device.Fence;
import allot.linux.enforce.Capabilities;
import allot.linux.enforce.Enforcer;
import allot.linux.files.Directories;
import allot.linux.scratch.ScratchSpace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The first steps of an agent's start, taken for {@code allot doctor} and then undone. */
final class StartupCheck {
  private final Host host;
  private final Checkup checkup;

  /** What is found, under the names that a running agent would give it. */
  private final ClassAd.Builder found = ClassAd.builder();

  StartupCheck(Host host, Checkup checkup) {
    this.host = host;
    this.checkup = checkup;
  }

  void run(Optional<Path> configOption) {
    try {
      Path state = Files.createTempDirectory("allot-doctor-");
      try {
        runIn(state, configOption);
      } finally {
        Directories.removeTree(state);
      }
    } catch (IOException e) {
      checkup.fault("Agent", "no scratch directory for a trial: " + Complaints.describe(e));
    }
  }

  private void runIn(Path state, Optional<Path> configOption) {
    Setup setup = load(new SetupLoader(configOption, System.getenv(), host, state));
    if (setup != null) {
      // Only root has quotas, and its agent's state would not be on this trial's file system.
      tryDisk(SetupLoader.execute(setup, Locations.SYSTEM_STATE));
    }
    Capabilities levels = tryLevels(setup, state);
    found.put("Bounds", Value.ofTexts(host.bounds()));
    AdView trial = new AdView(found.build(), 0);
    if (setup != null) {
      checkup.describeConfiguration(trial);
    }
    if (levels != null) {
      checkup.describeEnforcement(trial);
      if (setup != null && !levels.satisfy(setup.settings().enforcement())) {
        checkup.fault(
            "Enforcement",
            "ENFORCEMENT = strict, so no agent will start at these levels; mend their causes, or remove that line");
      }
    }
    checkup.describeBounds(trial);
    noteFence();
  }

  /** A fence outlives its agent, and with no agent there is no way to get at the devices. */
  private void noteFence() {
    try {
      Cgroup sessions = Fence.userSlice();
      if (sessions != null && sessions.hasDeviceFilter() && !Fence.fencesOn(sessions).isEmpty()) {
        checkup.note(
            "Fence",
            "an agent has fenced login sessions off from its devices; if it is gone for good, run"
                + " `allot unfence`");
      }
    } catch (IOException e) {
      checkup.note("Fence", "warning: " + Complaints.describe(e));
    }
  }

  private @Nullable Setup load(SetupLoader loader) {
    try {
      Setup setup = loader.load(Map.of());
      loader.configFile().ifPresent(file -> found.put("ConfigFile", file.toString()));
      found.put("Warnings", Value.ofTexts(setup.warnings()));
      found.put("CpusShared", setup.layout().oversubscribed());
      return setup;
    } catch (InputException e) {
      checkup.fault("Configuration", Complaints.describe(e));
      return null;
    }
  }

  private @Nullable Capabilities tryLevels(@Nullable Setup setup, Path state) {
    Optional<String> root = setup == null ? Optional.empty() : setup.settings().cgroupRoot();
    try {
      Enforcer enforcer =
          Enforcer.open(
              new Enforcer.Options(
                  root, state, Optional.empty(), host.topology().cpus(), System.getenv()));
      // Slots in a configured root are those of an agent that is down, and wait for the next.
      enforcer.close(enforcer.slotCgroups().isEmpty());
      Capabilities levels = enforcer.capabilities();
      levels.addTo(found);
      found.put("EnforcementReasons", Value.ofTexts(levels.reasons()));
      return levels;
    } catch (IOException e) {
      checkup.fault("Enforcement", Complaints.describe(e));
      return null;
    }
  }

  private void tryDisk(Path execute) {
    try {
      ScratchSpace disk = ScratchSpace.open(execute);
      found.put("DiskEnforcement", disk.level().label());
      disk.whyWatched().ifPresent(why -> found.put("DiskEnforcementReason", why));
    } catch (IOException e) {
      checkup.fault("Configuration", Complaints.describe(e));
    }
  }
}
