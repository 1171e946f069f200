package allot.benchmarks;

import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.job.Job;
import allot.core.schedule.Admission;
import allot.core.schedule.Decision;
import allot.core.slot.Allocations;
import allot.core.slot.Machine;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.openjdk.jmh.annotations.Benchmark;

/** From a request's bytes to a job, and from the job to its slot under a site's START. */
public class RequestBenchmark extends Stage {
  private final byte[] frame = Samples.request("cpus=4", "memory=8G", "time=2h").encode();
  private final Machine machine;
  private final Allocations allocations;
  private final Job job;

  public RequestBenchmark() {
    try {
      machine =
          Samples.machine(
              "use ALLOT : Defaults",
              "START = TARGET.Owner =!= \"eve\" && (TARGET.MaxRuntime ?: 86400) <= 43200");
      allocations = Allocations.empty(machine);
      job = read();
    } catch (IOException | InputException e) {
      throw new IllegalStateException(e);
    }
  }

  @Benchmark
  public final Job read() throws IOException, InputException {
    Message request = Message.decode(ByteBuffer.wrap(frame).position(Message.LENGTH_BYTES));
    return Samples.job(1, "ana", request, machine);
  }

  /** Sizing, START, Requirements and placement. */
  @Benchmark
  public Decision.Start admit() {
    return (Decision.Start) new Admission(allocations, job.origin(), Samples.NOW).decide(job);
  }
}
