package allot.core.htcondor;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.SyntaxException;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.job.InteractiveJobs;
import allot.core.job.JobAds;
import allot.core.machine.CustomResource;
import allot.core.quota.Quotas;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.slot.Machine;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The two ads that HTCondor's starter writes for a job, and the request that they come to. */
public record StarterAds(ClassAd slot, ClassAd job) {
  /** What a job's {@code RequireGPUs} refers to. */
  private static final List<String> GPU_BOUNDS =
      List.of("GPUsMinCapability", "GPUsMaxCapability", "GPUsMinMemory", "GPUsMinRuntime");

  public static StarterAds parse(String slot, String job) {
    return new StarterAds(parse(slot), parse(job));
  }

  /** A line at a time, so that an attribute of a newer HTCondor cannot keep a job from running. */
  public static ClassAd parse(String text) {
    ClassAd.Builder ad = ClassAd.builder();
    for (String line : text.lines().toList()) {
      try {
        ad.putAll(ClassAd.parseLong(line));
      } catch (SyntaxException unknown) {
        // It is undefined, and reported if it is an amount.
      }
    }
    return ad.build();
  }

  /** For the slot's amounts, and the very ids that HTCondor assigned. */
  public ClassAd request(Machine machine) throws InputException {
    ClassAd.Builder ad = requestForAnyIds(machine).toBuilder();
    for (CustomResource resource : machine.layout().resources()) {
      List<String> ids = assigned(resource.name());
      if (!ids.isEmpty() && !(resource.ids().isEmpty() && resource.offline().isEmpty())) {
        Expr list = Expr.of(Value.of(String.join(",", ids)));
        ad.put("Require" + resource.name(), expression("stringListMember(Id, " + list + ")"));
      }
    }
    return ad.build();
  }

  /**
   * For the slot's amounts, which are what the job's expressions came to. A resource that allot
   * does not have is HTCondor's alone.
   */
  public ClassAd requestForAnyIds(Machine machine) throws InputException {
    // A static slot has a share of the whole disk, which is far more than its job asked for.
    long disk = (long) Math.ceil(ofJob("RequestDisk").number().orElse(Long.MAX_VALUE));
    Amounts amounts =
        Amounts.of(
            amount(Amounts.CPUS),
            amount(Amounts.MEMORY),
            Math.max(0, Math.min(disk, amountOrNone(Amounts.DISK))));
    for (String resource : machine.customResources()) {
      amounts = amounts.with(resource, amountOrNone(resource));
    }
    ClassAd.Builder ad = exactly(amounts).put("JobBatchName", "HTCondor " + jobId());
    if (ofJob(JobAds.MAX_RUNTIME) instanceof Value.Int seconds && seconds.value() > 0) {
      ad.put(JobAds.MAX_RUNTIME, seconds.value());
    }
    group(machine.settings().quotas()).ifPresent(group -> ad.put("AcctGroup", group));
    ad.put(InteractiveJobs.ATTRIBUTE, InteractiveJobs.isInteractive(job));
    for (String resource : machine.customResources()) {
      Expr wanted = job.lookup("Require" + resource);
      if (wanted != null && amounts.get(resource) > 0) {
        ad.put("Require" + resource, wanted);
        GPU_BOUNDS.stream()
            .filter(bound -> Quantities.isGpu(resource) && job.lookup(bound) != null)
            .forEach(bound -> ad.put(bound, ofJob(bound)));
      }
    }
    return ad.build();
  }

  /** A request that is never rounded up, which would tell the job of more than HTCondor gave it. */
  static ClassAd.Builder exactly(Amounts amounts) {
    ClassAd.Builder ad = ClassAd.builder();
    for (String resource : amounts.names()) {
      if (amounts.get(resource) > 0) {
        ad.put("Request" + resource, amounts.get(resource));
      }
    }
    String exact = "TARGET.DynamicSlot =!= true || (TARGET.Memory <= %s && TARGET.Disk <= %s)";
    return ad.put(
        "Requirements", expression(exact.formatted(amounts.memoryMib(), amounts.diskKib())));
  }

  /**
   * Only a job that starts through the wrapper can be told of other ids, and only allot's drop-in
   * keeps HTCondor from hiding them. An interactive job's shell has HTCondor's variables alone.
   */
  public boolean mayBeReassigned() {
    return slot.lookup("AllotSocket") != null
        && !InteractiveJobs.isInteractive(job)
        && !ofJob("WantDocker").isTrue()
        && !(ofJob("WantDockerImage").isTrue() && ofSlot("HasDocker").isTrue())
        && job.lookup("JobVMType") == null;
  }

  public ClassAd facts(List<String> customResources) {
    ClassAd.Builder facts =
        ClassAd.builder()
            .put(JobFacts.JOB_ID, jobId())
            .put(JobFacts.SLOT, ofSlot("Name").string().orElse(""));
    for (String resource : customResources) {
      if (!assigned(resource).isEmpty()) {
        facts.put(JobFacts.ASSIGNED + resource, String.join(",", assigned(resource)));
      }
    }
    return facts.build();
  }

  /**
   * An expression for START that is true of the jobs that make this request. It names no job, which
   * would keep the negotiator from matching like jobs together.
   */
  public String likeJobs(List<String> customResources) {
    Stream<String> requests =
        Stream.concat(Stream.of(Amounts.CPUS, Amounts.MEMORY), customResources.stream())
            .map(resource -> "Request" + resource);
    List<String> tests =
        Stream.concat(Stream.of("Owner", "AccountingGroup", JobAds.MAX_RUNTIME), requests)
            .map(name -> "TARGET." + name + " =?= " + ofJob(name))
            .toList();
    return "(" + String.join(" && ", tests) + ")";
  }

  /** As in HTCondor, an unknown group falls to the nearest known one around it, or to none. */
  private Optional<String> group(Quotas quotas) {
    return ofJob("AccountingGroup")
        .string()
        .or(() -> ofJob("AcctGroup").string())
        .flatMap(name -> quotas.around(name).stream().findFirst())
        .map(group -> group.name());
  }

  private String jobId() {
    return Text.printable(ofJob("ClusterId") + "." + ofJob("ProcId"));
  }

  private List<String> assigned(String resource) {
    return Words.list(ofSlot("Assigned" + resource).string().orElse(""));
  }

  private long amountOrNone(String resource) throws InputException {
    return slot.lookup(resource) == null ? 0 : amount(resource);
  }

  private long amount(String resource) throws InputException {
    double amount = ofSlot(resource).number().orElse(-1);
    if (!(amount >= 0)) {
      String text = Objects.toString(slot.lookup(resource), "missing");
      throw new InputException(
          resource + " in HTCondor's slot ad is " + Text.quoted(text) + ", and must be a number");
    }
    return (long) Math.ceil(amount);
  }

  private Value ofJob(String name) {
    return job.lookup(name) == null ? Value.UNDEFINED : Evaluator.attribute(name, job, slot, 0);
  }

  private Value ofSlot(String name) {
    return Evaluator.attribute(name, slot, ClassAd.EMPTY, 0);
  }

  static Expr expression(String text) {
    try {
      return Expr.parse(text);
    } catch (SyntaxException e) {
      throw new IllegalArgumentException(text, e);
    }
  }
}
