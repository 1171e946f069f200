package allot.agent.report;

import allot.agent.config.EnforcementLevels;
import allot.agent.config.LiveConfig;
import allot.agent.config.Locations;
import allot.agent.engine.Engine;
import allot.agent.health.Health;
import allot.agent.recovery.Audit;
import allot.classad.ClassAd;
import allot.classad.Value;
import allot.core.resource.Quantities;
import allot.core.slot.Machine;
import allot.linux.process.Self;
import java.util.Optional;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the agent says of itself: in its log at the start, and to {@code allot doctor}. */
public record AgentReport(
    ClassAd facts,
    Locations locations,
    LiveConfig liveConfig,
    EnforcementLevels levels,
    Optional<String> cgroupRoot,
    Engine jobs,
    Audit audit,
    Health health) {
  private static final Logger LOG = LoggerFactory.getLogger(AgentReport.class);

  public void log() {
    Machine machine = jobs.machine();
    int slots = machine.partitions().size();
    LOG.info(
        "serving {} in {} at {}",
        machine.resources().stream()
            .map(name -> Quantities.phrase(name, machine.layout().totals().get(name)))
            .collect(Collectors.joining(", ")),
        slots == 1 ? "1 slot" : slots + " slots",
        locations.socket());
    LOG.info(
        "enforcement: {}{}", levels, cgroupRoot.map(root -> "; cgroups in " + root).orElse(""));
    levels.found().reasons().forEach(LOG::info);
    levels.disk().whyWatched().ifPresent(LOG::info);
    liveConfig.setup().warnings().forEach(LOG::warn);
  }

  public ClassAd ad() {
    Machine machine = jobs.machine();
    ClassAd.Builder ad =
        levels
            .addTo(facts.toBuilder())
            .put("Pid", (long) Self.pid())
            .put("Uid", (long) Self.uid())
            .put("Socket", locations.socket().toString())
            .put("StateDirectory", locations.state().toString())
            .put("CpusShared", machine.cpusShared())
            .put("Cards", CardReport.cards(jobs.allocations(), liveConfig.gpuDriver()))
            .put("EnforcementReasons", Value.ofTexts(levels.found().reasons()))
            .put("Warnings", Value.ofTexts(liveConfig.setup().warnings()))
            .put("Bounds", Value.ofTexts(machine.host().bounds()))
            .put("SubmitTemplates", machine.settings().submitTemplates().toAds())
            .put("StuckSlots", Value.ofTexts(jobs.registry().stuckSlots()))
            .put("Strays", Value.ofTexts(audit.strays()));
    liveConfig
        .configFile()
        .ifPresent(file -> ad.put("ConfigFile", file.toAbsolutePath().toString()));
    levels.disk().whyWatched().ifPresent(why -> ad.put("DiskEnforcementReason", why));
    cgroupRoot.ifPresent(root -> ad.put("CgroupRoot", root));
    return health.addTo(ad).build();
  }
}
