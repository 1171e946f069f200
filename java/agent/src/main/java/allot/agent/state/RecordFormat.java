package allot.agent.state;

import allot.classad.ClassAd;
import allot.classad.Expr;
import allot.classad.Value;
import allot.core.config.Words;
import allot.core.job.EndCause;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.job.Suspension;
import allot.core.lifecycle.StopReason;
import allot.core.resource.Amounts;
import allot.core.resource.Share;
import allot.core.slot.Claim;
import allot.core.topology.CpuSet;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A job's record as text. Released versions must stay readable: see docs/state.md. */
public final class RecordFormat {
  static final int VERSION = 1;

  private static final String AMOUNT = "Amount.";
  private static final String ENGINE_LIMIT = "EngineLimit.";
  private static final String IDS = "Ids.";
  private static final String PART = "Thousandths.";
  private static final String AD = "Ad.";

  private RecordFormat() {}

  public static String write(JobRecord record) {
    JobRecord.Requester requester = record.requester();
    Fields.Writer out =
        new Fields.Writer(VERSION)
            .number("Job", record.job().number())
            .text("BootId", requester.bootId())
            .number("Uid", requester.uid())
            .number("Gid", requester.gid())
            .text("Token", requester.token())
            .number("Pid", requester.process().pid())
            .number("StartTicks", requester.process().startTicks())
            .number("QueuedAt", record.queuedAt())
            .number("WaitUntil", record.waitUntil())
            .text("WaitedFor", record.waitedFor());
    ProcessId supervisor = requester.supervisor();
    if (supervisor != null) {
      out.number("WrapperPid", supervisor.pid())
          .number("WrapperStartTicks", supervisor.startTicks());
    }
    if (record.job().origin() instanceof Origin.InsideJob inside) {
      out.number("EnclosingJob", inside.number());
    } else if (record.job().origin() instanceof Origin.InsideEngine engine) {
      out.text("Engine", engine.description())
          .text("EngineCpus", engine.cpus().toString())
          .text("EngineGpus", String.join(",", engine.gpus()));
      writeAmounts(ENGINE_LIMIT, engine.limits(), out);
    }
    if (record.grant() != null) {
      writeGrant(record.grant(), out);
    }
    StopReason stop = record.stop();
    if (stop != null) {
      out.text("StopMessage", stop.message())
          .number("StopStatus", stop.status())
          .number("KillAt", stop.killAt())
          .text("StopCause", stop.cause().word())
          .number(
              "StopDate", stop.date() == 0 ? OptionalLong.empty() : OptionalLong.of(stop.date()));
    }
    ClassAd ad = record.job().ad();
    for (String name : ad.names()) {
      out.expr(AD + name, Objects.requireNonNull(ad.lookup(name)));
    }
    return out.finish();
  }

  private static void writeGrant(JobRecord.Grant grant, Fields.Writer out) {
    Claim claim = grant.claim();
    out.text("Slot", claim.slot())
        .text("Source", claim.source())
        .number("Depth", claim.depth())
        .text("Cpus", claim.share().cpus().toString())
        .flag("CpusShared", claim.cpusShared())
        .flag("DefaultMemory", claim.defaultMemory())
        .number("StartedAt", claim.startedAt())
        .text("Scratch", grant.scratch())
        .number("MaxProcesses", grant.maxProcesses())
        .number("GrantedAt", grant.grantedAt())
        .number("Deadline", grant.deadline());
    if (grant.cgroup() != null) {
      out.text("CgroupRoot", grant.cgroup().root()).text("Cgroup", grant.cgroup().path());
    }
    Suspension suspension = claim.suspension();
    if (suspension.count() > 0) {
      List<String> causes = suspension.causes().stream().map(Enum::name).sorted().toList();
      out.number("Suspensions", suspension.count())
          .text("SuspendedBy", String.join(",", causes))
          .number("SuspendedAt", suspension.since())
          .number("SuspendedBefore", suspension.earlierMillis());
    }
    writeAmounts(AMOUNT, claim.share().amounts(), out);
    for (Map.Entry<String, List<String>> named : claim.share().ids().entrySet()) {
      out.text(IDS + named.getKey(), String.join(",", named.getValue()));
      long part = claim.share().thousandthsOf(named.getKey());
      if (part < Share.WHOLE) {
        out.number(PART + named.getKey(), part);
      }
    }
  }

  static JobRecord read(String text) throws IOException {
    Fields in = new Fields(text, VERSION);
    try {
      Job job = new Job(in.number("Job"), readAd(in), readOrigin(in));
      return new JobRecord(
          new JobRecord.Requester(
              in.text("BootId"),
              (int) in.number("Uid"),
              (int) in.number("Gid"),
              in.text("Token"),
              new ProcessId((int) in.number("Pid"), in.number("StartTicks")),
              in.has("WrapperPid")
                  ? new ProcessId((int) in.number("WrapperPid"), in.number("WrapperStartTicks"))
                  : null),
          job,
          in.optionalNumber("QueuedAt"),
          in.optionalNumber("WaitUntil"),
          in.optionalText("WaitedFor"),
          in.has("Slot") ? readGrant(in, job) : null,
          in.has("KillAt") ? readStop(in) : null);
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static StopReason readStop(Fields in) throws IOException {
    OptionalLong status = in.optionalNumber("StopStatus");
    // Version 1 may leave out a cause that the status shows.
    EndCause shown =
        Stream.of(EndCause.TIME_LIMIT, EndCause.MEMORY)
            .filter(cause -> cause.exitStatus().equals(status))
            .findFirst()
            .orElse(EndCause.STOPPED);
    EndCause named = EndCause.of(in.has("StopCause") ? in.text("StopCause") : "").orElse(shown);
    return new StopReason(
        named == EndCause.PREEMPTED && status.isEmpty() ? EndCause.PREEMPT_POLICY : named,
        in.text("StopMessage"),
        status,
        in.number("KillAt"),
        in.optionalNumber("StopDate").orElse(0));
  }

  static void writeAmounts(String prefix, Amounts amounts, Fields.Writer out) {
    for (String resource : amounts.names()) {
      out.number(prefix + resource, amounts.get(resource));
    }
  }

  static Amounts readAmounts(String prefix, Fields in) throws IOException {
    Amounts amounts = Amounts.NONE;
    for (String resource : in.under(prefix)) {
      amounts = amounts.with(resource, in.number(prefix + resource));
    }
    return amounts;
  }

  private static ClassAd readAd(Fields in) {
    ClassAd.Builder ad = ClassAd.builder();
    for (String name : in.under(AD)) {
      try {
        ad.put(name, in.expr(AD + name));
      } catch (IOException e) {
        // Printing can take a user's expression past the parser's limits. The claim still counts.
        ad.put(name, Expr.of(Value.ERROR));
      }
    }
    return ad.build();
  }

  private static Origin readOrigin(Fields in) throws IOException {
    OptionalLong enclosing = in.optionalNumber("EnclosingJob");
    if (enclosing.isPresent()) {
      return new Origin.InsideJob(enclosing.getAsLong());
    }
    return in.has("Engine")
        ? new Origin.InsideEngine(
            in.text("Engine"),
            CpuSet.parse(in.text("EngineCpus")),
            readAmounts(ENGINE_LIMIT, in),
            Words.list(in.text("EngineGpus")))
        : Origin.ANYWHERE;
  }

  private static JobRecord.Grant readGrant(Fields in, Job job) throws IOException {
    Map<String, List<String>> ids = new HashMap<>();
    Map<Share.Member, Long> parts = new HashMap<>();
    for (String resource : in.under(IDS)) {
      ids.put(resource, List.of(in.text(IDS + resource).split(",", -1)));
      if (in.has(PART + resource)) {
        long part = in.number(PART + resource);
        if (part < 1 || part >= Share.WHOLE) {
          throw new IOException(PART + resource + " is not a part of a card");
        }
        parts.put(new Share.Member(resource, in.text(IDS + resource)), part);
      }
    }
    Claim claim =
        new Claim(
            job,
            in.text("Slot"),
            in.text("Source"),
            (int) in.number("Depth"),
            new Share(readAmounts(AMOUNT, in), CpuSet.parse(in.text("Cpus")), ids, parts),
            in.flag("CpusShared"),
            in.flag("DefaultMemory"),
            in.number("StartedAt"),
            in.has("Suspensions") ? readSuspension(in) : Suspension.NONE);
    if (!claim.isStatic() && !claim.slot().matches("\\Q" + claim.source() + "\\E_[0-9]{1,18}")) {
      throw new IOException("Slot is not a part of Source");
    }
    return new JobRecord.Grant(
        claim,
        in.has("Cgroup") ? new JobRecord.Cgroup(in.text("CgroupRoot"), in.text("Cgroup")) : null,
        in.optionalText("Scratch"),
        in.number("MaxProcesses"),
        in.number("GrantedAt"),
        in.optionalNumber("Deadline"));
  }

  private static Suspension readSuspension(Fields in) throws IOException {
    return new Suspension(
        Words.list(in.text("SuspendedBy")).stream()
            .map(Suspension.Cause::valueOf)
            .collect(Collectors.toSet()),
        in.number("SuspendedAt"),
        in.number("SuspendedBefore"),
        in.number("Suspensions"));
  }
}
