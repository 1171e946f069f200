package allot.agent.engine;

import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.agent.state.RecordFormat;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.job.Job;
import allot.core.job.JobAds;
import allot.core.job.Origin;
import allot.core.schedule.Decision;
import allot.core.schedule.DecisionEvaluator;
import allot.core.schedule.Scheduler;
import allot.core.schedule.SchedulerState;
import allot.core.slot.Allocations;
import allot.core.slot.Machine;
import allot.core.slot.SlotAds;
import allot.core.submit.RequestReader;
import allot.core.submit.RequestSources;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;

/**
 * Goes through the decisions of a launch on allocations of its own, so that the JVM has loaded and
 * compiled them before the first job comes. It touches neither the kernel nor the state.
 */
public final class Rehearsal {
  /** Just past the number of calls at which the JVM compiles a method. */
  private static final int ROUNDS = 260;

  private static final long LONGEST_NANOS = 1_000_000_000L;

  private Rehearsal() {}

  public static void run(Machine machine, Services services) throws IOException, InputException {
    byte[] frame =
        Message.fromClient("request")
            .addAll("option", List.of("cpus=1", "memory=1M"))
            .add("argument", "true")
            .encode();
    SchedulerState schedulerState = SchedulerState.of(Allocations.empty(machine));
    long began = System.nanoTime();
    for (int round = 0; round < ROUNDS && System.nanoTime() - began < LONGEST_NANOS; round++) {
      Message message = Message.decode(ByteBuffer.wrap(frame).position(Message.LENGTH_BYTES));
      Job job = jobOf(message, machine);
      long now = services.clock().now();
      if (new DecisionEvaluator(schedulerState, now).on(job) instanceof Decision.Start start) {
        Scheduler.pass(schedulerState.started(start.claim()).without(job.number(), now), now);
        JobRecord.Grant grant =
            new JobRecord.Grant(start.claim(), null, null, 1, 0, OptionalLong.empty());
        JobRecord.Requester nobody =
            new JobRecord.Requester("boot", 0, 0, "token", new ProcessId(1, 1), null);
        OptionalLong none = OptionalLong.empty();
        RecordFormat.write(new JobRecord(nobody, job, OptionalLong.of(0), none, null, grant, null));
        new LaunchEnvironment(services, machine, grant, false).go(false).encode();
        SlotAds.claimed(machine, start.claim()).build().toLong();
      }
    }
  }

  private static Job jobOf(Message message, Machine machine) throws InputException {
    RequestSources sources = RequestSources.ofOptions(message.all("option"));
    ClassAd request = RequestReader.read(sources, machine.customResources()).ad();
    JobAds.Caller caller = new JobAds.Caller("nobody", "host", 1, message.all("argument"));
    ClassAd ad = JobAds.submitted(request, 1, caller, 0);
    return new Job(1, JobAds.withLimits(ad, OptionalLong.empty(), true, 0), Origin.ANYWHERE);
  }
}
