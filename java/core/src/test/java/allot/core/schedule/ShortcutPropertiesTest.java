package allot.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.slot.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * One workload on two machines whose policies mean the same. That of the second is written so that
 * nothing can be told from its form, and so its passes have to evaluate every kind of job.
 */
class ShortcutPropertiesTest {
  private static final int EVENTS = 150;

  private static final List<String> COMMON =
      List.of(
          "NUM_CPUS = 12",
          "MEMORY = 8192",
          "MACHINE_RESOURCE_Port = a b c",
          "MACHINE_RESOURCE_GPUs = x y",
          "GROUP_NAMES = g, h",
          "BACKFILL_SHORT_JOB = 20",
          "FAIR_SHARE_MAX_WAIT = 600");

  private static final List<String> OPTIONAL =
      List.of(
          "GROUP_QUOTA_g = 5\nGROUP_MEMORY_QUOTA_h = 3G",
          "USER_CPUS_QUOTA = 8\nDB_LIMIT = 1",
          "SLOT_WEIGHT = Cpus / 2.0",
          "MUST_MODIFY_REQUEST_EXPRS = true",
          "SHORT_JOB_GPUS = 1\nSHORT_JOB_MAXRUNTIME = 30",
          "PREEMPTIBLE_OVER_QUOTA = true",
          "JOB_DEFAULT_REQUESTCPUS = 3",
          """
          SLOT_TYPE_1 = cpus=2, memory=1024, port=1, gpus=0
          NUM_SLOTS_TYPE_1 = 1
          SLOT_TYPE_2 = auto
          NUM_SLOTS_TYPE_2 = 1
          SLOT_TYPE_2_PARTITIONABLE = true""");

  private static final List<String> EXTRAS =
      List.of(
          "resource=port=1",
          "resource=port=2",
          "gpus=1",
          "gpus=0.5",
          "group=g",
          "group=h",
          "whole-cores=yes",
          "preemptible=yes",
          "memory=64M..4G",
          "requirements=Cpus == 2",
          "requirements=Memory >= 2000",
          "append=concurrency_limits = db");

  private Random random;

  @Property(tries = 20, seed = "20261231")
  void arithmeticChangesNoDecision(@ForAll long seed) throws InputException {
    random = new Random(seed);
    List<String> knobs = new ArrayList<>(COMMON);
    OPTIONAL.stream().filter(any -> random.nextInt(4) == 0).forEach(knobs::add);
    String memory = pick(List.of("quantize(RequestMemory, {512})", "min({RequestMemory, 1024})"));
    String start = pick(List.of("true", "true", "TARGET.RequestCpus != 3 || Cpus > 2"));
    Simulation quick = machine(knobs, memory, start, "%s");
    Simulation plain = machine(knobs, memory, start, "ifThenElse(true, %s, 0)");

    for (int event = 0; event < EVENTS; event++) {
      List<Claim> running = List.copyOf(plain.state.allocations().claims());
      Claim some = running.isEmpty() ? null : pick(running);
      if (some != null && random.nextInt(5) < 2) {
        end(some, quick, plain);
      } else {
        Origin origin =
            some != null && random.nextInt(10) == 0 ? Node.inside(some) : Origin.ANYWHERE;
        String user = "u" + random.nextInt(3);
        String[] options = request();
        quick.submit(quick.job(user, origin, options));
        plain.submit(plain.job(user, origin, options));
      }
      int seconds = random.nextInt(20);
      quick.after(seconds);
      plain.after(seconds);

      assertThat(outcome(quick)).isEqualTo(outcome(plain));
    }
    assertThat(plain.state.backlog().lines()).noneMatch(line -> line.traits().demand().isExact());
  }

  private static Simulation machine(List<String> knobs, String memory, String start, String form)
      throws InputException {
    List<String> all = new ArrayList<>(knobs);
    all.add("START = " + form.formatted(start));
    all.add("MODIFY_REQUEST_EXPR_REQUESTMEMORY = " + form.formatted(memory));
    for (String resource : List.of("CPUS", "PORT")) {
      String rule = form.formatted("quantize(Request" + resource + ", 1)");
      all.add("MODIFY_REQUEST_EXPR_REQUEST" + resource + " = " + rule);
    }
    return new Simulation(all.toArray(new String[0]));
  }

  private String[] request() {
    List<String> options = new ArrayList<>();
    if (random.nextInt(5) > 0) {
      options.add("cpus=" + (1 + random.nextInt(1 + random.nextInt(10))));
    }
    if (random.nextInt(5) > 0) {
      options.add("memory=" + (1 + random.nextInt(1 + random.nextInt(6000))));
    }
    if (random.nextInt(4) > 0) {
      options.add("time=" + (1 + random.nextInt(300)));
    }
    for (int extras = random.nextInt(3); extras > 0; extras--) {
      options.add(pick(EXTRAS));
    }
    return options.toArray(new String[0]);
  }

  /** A job outlasts those inside it. */
  private static void end(Claim claim, Simulation quick, Simulation plain) {
    List<Job> jobs = new ArrayList<>(plain.state.backlog().jobs());
    plain.state.allocations().claims().forEach(each -> jobs.add(each.job()));
    if (jobs.stream().noneMatch(job -> job.origin().equals(Node.inside(claim)))) {
      quick.end(claim.job());
      plain.end(claim.job());
    }
  }

  private static List<Object> outcome(Simulation simulation) {
    SchedulerState state = simulation.state;
    return List.of(
        state.allocations().claims().stream()
            .map(claim -> List.of(claim.job().number(), claim.slot(), claim.share()))
            .toList(),
        state.precedence().reservations().stream().map(each -> each.job().number()).toList(),
        state.precedence().overdue(),
        state.preemption().nominations());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
