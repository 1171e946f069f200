package allot.cli.htcondor;

import allot.cli.client.AgentAddress;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.cli.view.Checkup;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.htcondor.DemandState;
import allot.core.htcondor.GroupLimits;
import allot.core.htcondor.ResourceDifferences;
import allot.core.htcondor.StartdSlot;
import allot.core.quota.Meter;
import allot.linux.checkup.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The part of {@code allot doctor} that compares a running agent with the live HTCondor. */
public record StartdCheck(CondorTools tools, AgentClient agent, Path home, Checkup checkup) {
  private static final String TOPIC = "HTCondor";
  private static final String INSTALL = "sudo allot htcondor install";

  /** The caps that a running agent has in force. */
  public static GroupLimits limitsOf(AgentClient agent) throws IOException {
    Map<Meter, Long> caps = new HashMap<>();
    for (AdView ad : agent.ask(Query.QUOTAS)) {
      if (ad.text("Kind").equals("group") && ad.has("Quota")) {
        Meter meter = new Meter(Meter.Kind.GROUP, ad.text("Name"), ad.text("Resource"));
        caps.put(meter, Math.round(ad.real("Quota") * Meter.UNIT));
      }
    }
    return GroupLimits.of(caps);
  }

  /** Says nothing on a machine without HTCondor, or of a personal agent. */
  public void run() {
    if (agent.address().kind() == AgentAddress.Kind.PERSONAL) {
      return;
    }
    try {
      if (tools.knob("ALLOT_HOME").isEmpty()) {
        checkup.note(TOPIC, "its jobs do not pass through allot; `" + INSTALL + "` sets that up");
        return;
      }
      if (Words.list(Words.upper(tools.knob("DAEMON_LIST"))).contains("STARTD")) {
        startd();
      }
      limits();
    } catch (NoSuchFileException noHtcondor) {
      // There is nothing to compare.
    } catch (IOException e) {
      checkup.note(TOPIC, "warning: it could not be compared with allot: " + e.getMessage());
    }
  }

  /** Asks the startd itself, since the collector's ads may be minutes old. */
  private void startd() throws IOException {
    Path file = Path.of(tools.knob("STARTD_ADDRESS_FILE"));
    if (!Files.isRegularFile(file)) {
      checkup.note(TOPIC, "warning: its startd is not running");
      return;
    }
    String address = Words.first(Files.readString(file));
    long now = Instant.now().getEpochSecond();
    List<StartdSlot> theirs =
        CondorTools.ads(tools.run("condor_status", "-direct", address, "-long")).stream()
            .map(ad -> new StartdSlot(ad, now))
            .toList();
    if (theirs.isEmpty()) {
      throw new IOException("its startd has no slots");
    }
    StartdSlot startd = theirs.get(0);
    String version = Words.first(Words.rest(startd.text("CondorVersion")));
    checkup.note(TOPIC, "compared with the startd of " + startd.text("Machine") + ", " + version);
    samePath("socket", startd.text("AllotSocket"), agent.address().socket());
    if (knobs() && !startd.is("AllotReady")) {
      String why = startd.text("AllotProblem");
      checkup.fault(
          TOPIC,
          "the startd takes no jobs: "
              + (why.isEmpty() ? "it has not heard from allot; see its StartLog" : why));
    }
    List<StartdSlot> ours =
        agent.ask(Query.SLOTS).stream().map(slot -> new StartdSlot(slot.ad(), now)).toList();
    for (ResourceDifferences.Difference each : ResourceDifferences.between(theirs, ours)) {
      checkup.add(new Finding(TOPIC, each.isFault(), each.cause(), each.cure()));
    }
    if (ours.stream().anyMatch(slot -> slot.is(DemandState.ENABLED))) {
      demand(theirs);
    }
  }

  private void demand(List<StartdSlot> slots) {
    StartdSlot startd = slots.get(0);
    String warning = "warning: HTCONDOR_DEMAND ";
    if (slots.stream().noneMatch(slot -> slot.is("PartitionableSlot"))) {
      checkup.note(TOPIC, warning + "needs a partitionable slot, and the startd has none");
    } else if (!startd.text(DemandState.PROBLEM).isEmpty()) {
      checkup.note(TOPIC, warning + "cannot see the pool: " + startd.text(DemandState.PROBLEM));
    } else if (startd.text(DemandState.ID).isEmpty()) {
      checkup.note(TOPIC, warning + "is not in force yet; the startd tries once a minute");
    }
    String skipped = "skips, for an hour, jobs that did not take their room (group/user/CPUs): ";
    checkup.notes(TOPIC, warning + skipped, startd.texts(DemandState.SKIPPED));
  }

  /** Compares what the startd runs with to what allot's files say. True if it has read them. */
  private boolean knobs() throws IOException {
    Map<Path, Map<String, String>> shipped = new TreeMap<>();
    Set<String> names =
        new TreeSet<>(
            List.of("ALLOT_HOME", "ALLOT_HOOK_KEYWORD", ".*_HOOK_PREPARE_JOB_BEFORE_TRANSFER"));
    for (Path file : DropIn.shipped(home)) {
      Map<String, String> knobs =
          CondorTools.assignments(Files.readString(file).replaceAll("\\\\\n *", ""));
      shipped.put(file, knobs);
      names.addAll(knobs.keySet());
    }
    Map<String, String> live = tools.liveKnobs("startd", String.join("|", names));
    String theirHome = live.getOrDefault("ALLOT_HOME", "");
    if (theirHome.isEmpty()) {
      fault("the startd has not read allot's files", "sudo condor_reconfig");
      return false;
    }
    samePath("ALLOT_HOME", theirHome, home);
    if (!live.containsKey("ALLOT_HOOK_KEYWORD")) {
      fault("the startd has an older 50-allot.conf, so jobs that allot kills complete", INSTALL);
      return false;
    }
    if (live.values().stream().noneMatch(value -> value.endsWith("/allot-htcondor-hook"))) {
      String cause = "another HOOK_PREPARE_JOB_BEFORE_TRANSFER has the place of allot's";
      checkup.add(
          new Finding(TOPIC, false, cause, "call " + home + "/lib/allot-htcondor-hook from it"));
    }
    for (Map.Entry<Path, Map<String, String>> file : shipped.entrySet()) {
      for (Map.Entry<String, String> wanted : file.getValue().entrySet()) {
        String knob = wanted.getKey();
        String value = live.getOrDefault(knob, "");
        boolean chained = knob.equals(DropIn.WRAPPER_KNOB) && DropIn.callsOurWrapper(value);
        if (!knob.startsWith("ALLOT_") && !chained && !includes(value, knob, wanted.getValue())) {
          fault(
              "the startd's %s is %s, without what %s gives it"
                  .formatted(knob, Text.quoted(value), file.getKey().getFileName()),
              INSTALL + "  # `condor_config_val -verbose " + knob + "` shows who sets it last");
        }
      }
    }
    return true;
  }

  private void samePath(String what, String theirs, Path ours) throws IOException {
    if (theirs.startsWith("/")
        && !(Files.exists(Path.of(theirs)) && Files.isSameFile(Path.of(theirs), ours))) {
      checkup.add(
          new Finding(
              TOPIC,
              false,
              "the startd's %s is %s, and not %s".formatted(what, theirs, ours),
              INSTALL));
    }
  }

  /** A knob that mentions itself adds to its earlier value, so only the added text is sought. */
  private static boolean includes(String value, String knob, String wanted) {
    String actual = value.replaceAll("\\s", "");
    return Arrays.stream(wanted.replaceAll("\\s", "").split("\\$\\(" + knob + "(:[^)]*)?\\)", -1))
        .allMatch(actual::contains);
  }

  private void limits() throws IOException {
    Map<String, String> ours = limitsOf(agent).knobs();
    List<String> daemons = Words.list(Words.upper(tools.knob("DAEMON_LIST")));
    for (String daemon : List.of("negotiator", "schedd")) {
      if (daemons.contains(Words.upper(daemon))
          || (daemon.equals("negotiator") && !ours.isEmpty())) {
        Map<String, String> theirs = tools.liveKnobs(daemon, GroupLimits.KNOBS);
        Set<String> knobs = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        knobs.addAll(ours.keySet());
        knobs.addAll(theirs.keySet());
        for (String knob : knobs) {
          String their = theirs.getOrDefault(knob, "none");
          String our = ours.getOrDefault(knob, "none");
          if (!their.equals(our)) {
            fault(
                "a group's cap differs: %s is %s in the %s, and %s here"
                    .formatted(knob, their, daemon, our),
                INSTALL
                    + "  # on the "
                    + daemon
                    + "'s machine, with the same caps in allot's files");
          }
        }
      }
    }
  }

  private void fault(String cause, String cure) {
    checkup.add(new Finding(TOPIC, true, cause, cure));
  }
}
