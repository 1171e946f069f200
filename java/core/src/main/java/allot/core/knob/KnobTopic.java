package allot.core.knob;

import java.util.List;

/** The sections of the table of knobs. Each runs from its first knob to the next section's. */
public enum KnobTopic {
  FILES("Files and settings", Knob.LOCAL_CONFIG_DIR),
  TOTALS("What the machine offers", Knob.NUM_CPUS),
  SLOTS("Slots", Knob.NUM_SLOTS),
  RESOURCES("Custom resources", Knob.RESOURCE),
  GPUS("GPUs", Knob.STARTD_DETECT_GPUS),
  POLICY("Slot policy", Knob.START),
  JOBS("Requests and jobs", Knob.JOB_DEFAULT_REQUESTCPUS),
  QUOTAS("Groups and quotas", Knob.GROUP_NAMES),
  ORDER("Fair share and lending", Knob.FAIR_SHARE),
  AGENT("The agent", Knob.ENFORCEMENT),
  CRON("Cron scripts", Knob.STARTD_CRON_JOBLIST),
  POOLS("Pools and HTCondor", Knob.POOL_ETCD);

  private final String title;
  private final Knob first;

  KnobTopic(String title, Knob first) {
    this.title = title;
    this.first = first;
  }

  public String title() {
    return title;
  }

  public List<Knob> knobs() {
    List<Knob> all = List.of(Knob.values());
    List<KnobTopic> topics = List.of(values());
    int next = topics.indexOf(this) + 1;
    int end = next < topics.size() ? all.indexOf(topics.get(next).first) : all.size();
    return all.subList(all.indexOf(first), end);
  }
}
