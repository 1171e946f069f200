package allot.cli.view;

import allot.core.Text;
import allot.linux.checkup.Finding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@code allot doctor} found, topic by topic. */
public final class Checkup {
  private static final int TOPIC_WIDTH = 15;

  private final Map<String, List<String>> topics = new LinkedHashMap<>();
  private int faults;

  public void note(String topic, String text) {
    for (String line : text.split("\n", -1)) {
      List<String> lines = topics.computeIfAbsent(topic, first -> new ArrayList<>());
      String label = lines.isEmpty() ? topic : "";
      lines.add(label + " ".repeat(TOPIC_WIDTH - label.length()) + Text.printable(line));
    }
  }

  public void notes(String topic, String prefix, List<String> texts) {
    texts.forEach(text -> note(topic, prefix + text));
  }

  /** A fault stops jobs from running or keeps resources from them. Weak enforcement is no fault. */
  public void fault(String topic, String text) {
    faults++;
    note(topic, "FAULT: " + text);
  }

  public void add(Finding finding) {
    if (finding.isFault()) {
      fault(finding.topic(), finding.cause());
    } else {
      note(finding.topic(), "warning: " + finding.cause());
    }
    note(finding.topic(), "  to mend it: " + finding.command());
  }

  /** All that a running agent says in its ad. */
  public void describe(AdView agent) {
    describeConfiguration(agent);
    describeEnforcement(agent);
    describeBounds(agent);
    describeSlots(agent);
    agent.texts("Faults").forEach(sentence -> fault("Health", sentence));
    notes("Health", "", agent.texts("Notes"));
  }

  public void describeConfiguration(AdView agent) {
    String file = agent.text("ConfigFile");
    note("Configuration", file.isEmpty() ? "the shipped default" : file);
    notes("Configuration", "warning: ", agent.texts("Warnings"));
  }

  public void describeEnforcement(AdView agent) {
    String shared = agent.isTrue("CpusShared") ? ", and shared among jobs" : "";
    note("Enforcement", "CPUs: " + agent.text("CpuEnforcement") + shared);
    note("Enforcement", "memory: " + agent.text("MemoryEnforcement"));
    note("Enforcement", "processes: " + agent.text("ProcessEnforcement"));
    if (agent.has("DiskEnforcement")) {
      note("Enforcement", "disk: " + agent.text("DiskEnforcement"));
    }
    if (agent.has("DeviceEnforcement")) {
      note("Enforcement", "devices: " + agent.text("DeviceEnforcement"));
    }
    note("Enforcement", "counted resources: booked");
    notes("Enforcement", "why: ", agent.texts("EnforcementReasons"));
    if (agent.has("DiskEnforcementReason")) {
      note("Enforcement", "why: " + agent.text("DiskEnforcementReason"));
    }
    if (agent.has("CgroupRoot")) {
      note("Enforcement", "jobs are under " + agent.text("CgroupRoot"));
    }
  }

  public void describeBounds(AdView agent) {
    notes("Bounds", "", agent.texts("Bounds"));
  }

  void describeSlots(AdView agent) {
    List<String> stuck = agent.texts("StuckSlots");
    if (stuck.isEmpty()) {
      note("Slots", "none is stuck");
    }
    for (String slot : stuck) {
      fault(
          "Slots",
          slot
              + " is stuck: SIGKILL has not emptied it, so it stays booked; look for processes in"
              + " state D, and for the file system or device that they wait on\n"
              + "  to find them: ps -eo stat,pid,user,wchan:32,args | grep '^D'");
    }
    notes("Slots", "a cgroup of no known job: ", agent.texts("Strays"));
  }

  public boolean hasFaults() {
    return faults > 0;
  }

  public List<String> lines() {
    List<String> all = new ArrayList<>();
    topics.values().forEach(all::addAll);
    all.add("");
    all.add(faults == 0 ? "No faults." : faults + (faults == 1 ? " fault." : " faults."));
    return all;
  }
}
