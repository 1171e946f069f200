package allot.core.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.machine.CronAds;
import allot.core.machine.Host;
import allot.core.machine.Setup;
import allot.core.machine.Setups;
import allot.core.slot.Allocations;
import allot.core.slot.Claim;
import allot.core.slot.Machine;
import allot.core.submit.RequestReader;
import allot.core.submit.RequestSources;
import allot.core.submit.Requests;
import allot.core.submit.SourceFile;
import java.util.List;
import java.util.Optional;

/** The allocations of a made-up machine, which tests submit jobs to. */
public final class Node {
  public static final long NOW = 1_800_000_000;

  private Allocations allocations;
  private long lastNumber;

  public Node(String... configuration) throws InputException {
    allocations = Allocations.empty(machine(configuration));
  }

  public static Machine machine(String... configuration) throws InputException {
    return machine(new Setups(), configuration);
  }

  public static Machine machine(Setups setups, String... configuration) throws InputException {
    Host host = Setups.host(64, 262_144);
    Setup setup = setups.on(host).load(String.join("\n", configuration) + "\n");
    return Machine.of(host, setup.layout(), setup.settings(), ClassAd.EMPTY, CronAds.NONE, NOW);
  }

  public Allocations allocations() {
    return allocations;
  }

  public Node on(Machine machine) {
    allocations = allocations.on(machine);
    return this;
  }

  /** Options are written as they travel: {@code cpus=4}. */
  public Job job(Origin origin, String... options) throws InputException {
    return job(
        origin,
        new RequestSources(Optional.empty(), Optional.empty(), Optional.empty(), List.of(options)));
  }

  public Job jobOfFile(String text) throws InputException {
    return job(Origin.ANYWHERE, Requests.ofFile(new SourceFile("job", text.getBytes(UTF_8))));
  }

  private Job job(Origin origin, RequestSources sources) throws InputException {
    ClassAd request = RequestReader.read(sources, allocations.machine().customResources()).ad();
    JobAds.Caller caller = new JobAds.Caller("ana", "node", 100, List.of("true"));
    lastNumber++;
    return new Job(lastNumber, JobAds.submitted(request, lastNumber, caller, NOW), origin);
  }

  /** Decides, and allocates the claim if it starts. */
  public Decision submit(Job job) {
    Decision decision = new Admission(allocations, job.origin(), NOW).decide(job);
    if (decision instanceof Decision.Start start) {
      allocations = allocations.with(start.claim());
    }
    return decision;
  }

  public Claim start(String... options) throws InputException {
    return start(Origin.ANYWHERE, options);
  }

  public Claim start(Origin origin, String... options) throws InputException {
    return expect(Decision.Start.class, submit(job(origin, options))).claim();
  }

  public String waits(Origin origin, String... options) throws InputException {
    return expect(Decision.Wait.class, submit(job(origin, options))).reason();
  }

  public String refuses(Origin origin, String... options) throws InputException {
    return expect(Decision.Refuse.class, submit(job(origin, options))).reason();
  }

  public void end(Claim claim) {
    allocations = allocations.without(claim.job().number());
  }

  public static Origin inside(Claim claim) {
    return new Origin.InsideJob(claim.job().number());
  }

  private static <T> T expect(Class<T> kind, Decision decision) {
    if (!kind.isInstance(decision)) {
      throw new AssertionError("expected " + kind.getSimpleName() + ", but got " + decision);
    }
    return kind.cast(decision);
  }
}
