package allot.cli.htcondor;

import allot.classad.ClassAd;
import allot.classad.Value;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.view.AdView;
import allot.core.Text;
import allot.core.htcondor.DemandPlanner;
import allot.core.htcondor.DemandPlanner.Reservation;
import allot.core.htcondor.DemandState;
import allot.core.htcondor.IdleJob;
import allot.core.htcondor.StartdSlot;
import allot.core.resource.Amounts;
import allot.core.slot.SlotAds;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The startd's cron job for HTCONDOR_DEMAND: reads the pool, plans, and prints its own part. */
public final class DemandLoop {
  private static final long LEAST_SECONDS = 5;

  /** With more machines each asks less often, so that the pool's load stays the same. */
  private static final long ROUNDS_A_SECOND = 2;

  private static final int MOST_JOBS = 500;
  private static final String IDLE =
      "JobStatus == 1 && !member(JobUniverse, {7, 9, 11, 12}) && RemoteHost =?= undefined";
  private static final String PLANNING =
      "PartitionableSlot && " + DemandState.ID + " =!= undefined";

  private final CondorTools tools;
  private final AgentClient agent;
  private final PrintWriter out;
  private DemandState state = DemandState.idle(UUID.randomUUID().toString());
  private List<String> attributes = List.of();
  private List<String> published = List.of();
  private long machines;

  /** Of this round. It is published, since the startd does not log a cron job's errors. */
  private String problem = "";

  public DemandLoop(CondorTools tools, AgentClient agent, PrintWriter out) {
    this.tools = tools;
    this.agent = agent;
    this.out = out;
  }

  /** Returns when the agent says that HTCONDOR_DEMAND is false, or the startd has gone. */
  public void run() throws InterruptedException {
    while (!out.checkError()) {
      problem = "";
      try {
        List<AdView> slots = agent.ask(Query.SLOTS);
        if (slots.stream().noneMatch(slot -> slot.has(DemandState.ENABLED))) {
          // The startd keeps what an earlier run has printed.
          print(DemandState.WITHDRAWN, !attributes.isEmpty());
          return;
        }
        long now = Instant.now().getEpochSecond();
        state = state.next(plan(now), now);
        attributes = state.attributes(capacity(slots), now);
      } catch (IOException e) {
        // A drain stays as it is over a short outage, and its lease ends it in a long one.
        problem = Text.printable(String.valueOf(e.getMessage()));
      }
      List<String> lines = new ArrayList<>(attributes);
      lines.add(DemandState.PROBLEM + " = " + Value.of(problem));
      if (!lines.equals(published)) {
        print(lines, true);
      }
      TimeUnit.SECONDS.sleep(Math.max(LEAST_SECONDS, machines / ROUNDS_A_SECOND));
    }
  }

  private List<Reservation> plan(long now) throws IOException {
    machines = tools.run("condor_status", "-constraint", PLANNING, "-af", "Name").lines().count();
    List<IdleJob> jobs = wideJobs(now);
    if (jobs.isEmpty()) {
      return List.of();
    }
    String open = "State == \"Unclaimed\" && (Cpus > 1 || " + PLANNING + ")";
    List<StartdSlot> slots = slots(now, "-constraint", open, "-long");
    Set<String> names = new TreeSet<>(List.of("Name", "DynamicSlot", "MachineResources"));
    slots.forEach(slot -> names.addAll(slot.resources()));
    String attributes = String.join(",", names);
    slots.addAll(slots(now, "-constraint", "DynamicSlot", "-long", "-attributes", attributes));
    return DemandPlanner.plan(slots, jobs);
  }

  private List<StartdSlot> slots(long now, String... arguments) throws IOException {
    return CondorTools.ads(tools.run("condor_status", arguments)).stream()
        .map(ad -> new StartdSlot(ad, now))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** After a full answer it asks for wider jobs, which a crowd of narrower ones would hide. */
  private List<IdleJob> wideJobs(long now) throws IOException {
    List<IdleJob> jobs = new ArrayList<>();
    for (long above = 1; ; ) {
      String wide = IDLE + " && RequestCpus > " + above;
      // One schedd that does not answer fails the command, and should not hide the others' jobs.
      String limit = Integer.toString(MOST_JOBS);
      CondorTools.Result answer =
          tools.attempt(
              "condor_q", "-global", "-allusers", "-long", "-limit", limit, "-constraint", wide);
      problem = answer.failure().orElse(problem);
      List<IdleJob> found = new ArrayList<>();
      for (ClassAd ad : CondorTools.ads(answer.output())) {
        found.add(IdleJob.of(ad, now));
      }
      long narrowest = found.stream().mapToLong(IdleJob::cpus).min().orElse(above);
      if (found.size() < MOST_JOBS || narrowest <= above) {
        jobs.addAll(found);
        return jobs;
      }
      found.stream().filter(job -> job.cpus() == narrowest).forEach(jobs::add);
      above = narrowest;
    }
  }

  /** What HTCondor's jobs could have if they all ended. */
  private static Amounts capacity(List<AdView> slots) {
    Amounts capacity = Amounts.NONE;
    for (AdView slot : slots) {
      boolean outermost = slot.number("SlotDepth") <= 1;
      if (outermost && (!slot.has("JobId") || slot.has(SlotAds.HTCONDOR_SLOT))) {
        capacity = capacity.plus(new StartdSlot(slot.ad(), slot.nowSeconds()).amounts(""));
      }
    }
    return capacity;
  }

  private void print(List<String> lines, boolean updateCollector) {
    out.append(String.join("\n", lines)).append("\n- update:" + updateCollector + "\n").flush();
    published = lines;
  }
}
