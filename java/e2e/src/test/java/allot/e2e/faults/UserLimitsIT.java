package allot.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Connection;
import allot.e2e.harness.Job;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A user who asks too much is slowed down, and costs the others and the agent nothing. */
@NeedsRoot
@Tag("slow")
class UserLimitsIT {
  private static final String MACHINE = "NUM_CPUS = 2\nMEMORY = 1024\nSTART = Parked =!= true";
  private static final byte[] LISTING = Message.fromClient("query").add("what", "jobs").encode();

  /** Longer than a wrapper retries where it has never found an agent. */
  private static final long BEYOND_RETRIES_MILLIS = 4000;

  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  private final List<Connection> opened = new ArrayList<>();

  /** The heap is small, so that what the tests send would overflow it if it were all kept. */
  @BeforeAll
  static void startAgent() {
    agent =
        SANDBOX
            .agent(MACHINE)
            .startedWith(command -> command.env("ALLOT_JAVA_OPTIONS", "-Xmx128m"))
            .start();
  }

  @AfterEach
  void liftTheLimit() throws IOException {
    for (Connection connection : opened) {
      connection.close();
    }
    limit("");
  }

  private static void limit(String line) {
    agent.configure(MACHINE, line);
    Await.until("a reload", () -> agent.ask(Message.fromClient("reload")).kind().equals("ok"));
  }

  private Connection open(byte[] bytes) throws IOException {
    Connection connection = new Connection(agent.socket());
    opened.add(connection);
    try {
      return connection.send(bytes);
    } catch (IOException shed) {
      return connection;
    }
  }

  private static void anotherUserRunsAJob() {
    agent.job("", "true").as(User.OTHER).run().succeeded();
  }

  @Test
  void jobsPastTheQueuesLimitWaitOutsideItAndAllRun() {
    limit("MAX_WAITING_JOBS_PER_USER = 2");
    String parked = "-a +Parked=true";
    List<Running> jobs = Stream.generate(() -> agent.job(parked, "true").start()).limit(4).toList();
    jobs.forEach(job -> job.awaitErr("waiting"));

    assertThat(agent.waiting()).hasSize(2);
    assertThat(jobs).filteredOn(job -> job.err().contains("MAX_WAITING_JOBS_PER_USER")).hasSize(2);
    agent.job(parked + " --wait 1", "true").run().exited(75).said("MAX_WAITING_JOBS_PER_USER");
    assertThat(agent.job("", "true").run().succeeded().err()).as("a job that fits").isEmpty();
    Running others = agent.job(parked, "true").as(User.OTHER).start().awaitErr("is waiting");

    limit("MAX_WAITING_JOBS_PER_USER = 2\nSTART = true");
    jobs.forEach(job -> job.finish().succeeded());
    others.finish().succeeded();
  }

  @Test
  void aJobThatIsPutOffOutlastsARestartAsAWaitingOneDoes() {
    Agent own = SANDBOX.agent("NUM_CPUS = 1", "MAX_WAITING_JOBS_PER_USER = 1").start();
    Job running = own.hold();
    Job waiting = own.enqueue();
    Running outside = own.job("", "true").start().awaitErr("waiting to join the queue");

    own.kill();
    outside.awaitErr("waiting for it to come back");
    Await.pause(BEYOND_RETRIES_MILLIS);
    own.start();

    running.release();
    waiting.awaitStart().release();
    outside.finish().succeeded();
  }

  @Test
  void aFastUserIsSlowedDownAndNoJobFails() {
    limit("MAX_REQUEST_RATE_PER_USER = 10\nMAX_CONNECTIONS_PER_USER = 8");
    long began = System.nanoTime();
    String loop = "for i in $(seq 30); do allot run -- echo ran & done; wait";

    assertThat(agent.shell(loop).run().lines()).hasSize(30);
    assertThat((System.nanoTime() - began) / 1e9)
        .as("10 at once, then 10 a second")
        .isGreaterThan(1.9);
  }

  @Test
  void aFloodStopsNeitherAnotherUserNorItsOwnUsersFinish() throws IOException {
    Job own = agent.hold("--usage");
    limit("MAX_REQUEST_RATE_PER_USER = 5\nMAX_CONNECTIONS_PER_USER = 8");
    AtomicBoolean over = new AtomicBoolean();
    askTwentyTimes();
    CompletableFuture<Void> flood =
        CompletableFuture.runAsync(
            () -> Await.until("the end of the flood", () -> askTwentyTimes() && over.get()));
    try {
      anotherUserRunsAJob();
      own.wrapper().finish().succeeded().said("CPU");
    } finally {
      over.set(true);
      flood.join();
    }
    int putOff = 0;
    for (Connection connection : opened) {
      try {
        putOff +=
            connection.receive().flatMap(answer -> answer.text("retry_ms")).isPresent() ? 1 : 0;
      } catch (IOException shedUnheard) {
        putOff++;
      }
    }
    assertThat(putOff).as("questions that found no room").isPositive();
  }

  private boolean askTwentyTimes() throws IOException {
    for (int i = 0; i < 20; i++) {
      open(LISTING);
    }
    return true;
  }

  @Test
  void theOldestSilentConnectionsMakeRoom() throws IOException {
    limit("MAX_CONNECTIONS_PER_USER = 8");
    int before = Footprint.descriptors(agent).size();
    for (int i = 0; i < 200; i++) {
      open(new byte[i % 3]);
    }

    agent.job("", "true").run().succeeded();
    assertThat(opened.get(0).receive()).isEmpty();
    assertThat(Footprint.descriptors(agent).size()).isLessThan(before + 20);
  }

  @Test
  void aRequestMayBeAsLongAsTheKnobSays() throws IOException {
    limit("MAX_REQUEST_SIZE = 16K");
    int room = (16 << 10) + Message.LENGTH_BYTES - padded(0).length;

    assertThat(open(padded(room)).receive().orElseThrow().kind()).isEqualTo("ads");
    assertThat(open(padded(room + 1)).receive().orElseThrow().text("message").orElseThrow())
        .contains("MAX_REQUEST_SIZE, 16 KiB");
  }

  private static byte[] padded(int bytes) {
    return Message.fromClient("query").add("what", "slots").add("pad", new byte[bytes]).encode();
  }

  @Test
  void halfSentMessagesCannotFillTheHeap() throws IOException {
    byte[] almost = ByteBuffer.allocate(2 << 20).putInt(2 << 20).array();
    for (int i = 0; i < 100; i++) {
      open(almost);
    }
    anotherUserRunsAJob();
  }

  @Test
  void neitherLargeJobsNorUnreadListingsOfThemCanFillTheHeap() throws IOException {
    String large = "+Large=\"" + "x".repeat(100_000) + "\"";
    String said = "";
    while (!said.contains("share of the agent's memory")) {
      Running job = agent.job("-a +Parked=true -a " + large, "true").start();
      said = job.awaitErr("waiting").err();
    }
    int waiting = agent.waiting().size();
    for (int i = 0; i < 30; i++) {
      open(LISTING);
    }

    anotherUserRunsAJob();
    assertThat(agent.waiting()).as("a listing behind the unread ones").hasSize(waiting);
  }

  @Test
  void runningJobsWithLargeAdsCannotFillTheHeap() {
    Agent wide =
        SANDBOX
            .agent("NUM_CPUS = 32", "MEMORY = 8192")
            .startedWith(command -> command.env("ALLOT_JAVA_OPTIONS", "-Xmx64m"))
            .start();
    String list = "{" + "a,".repeat(30_000) + "a}\n";
    Path file = SANDBOX.file("large.sub", "+X = " + list + "+Y = " + list);
    List<Job> jobs = new ArrayList<>();
    Job last;
    do {
      Job job = Job.start(wide.allot("run", "-m", "128", "-f", file.toString()));
      job.wrapper().await("a start or a reason", () -> job.hasStarted() || isPutOff(job));
      jobs.add(job);
      last = job;
    } while (last.hasStarted());

    assertThat(last.wrapper().err()).contains("share of the agent's memory");
    assertThat(jobs).hasSizeGreaterThan(2);
    wide.job("", "true").as(User.OTHER).run().succeeded();
    jobs.forEach(job -> job.awaitStart().release());
  }

  private static boolean isPutOff(Job job) {
    return job.wrapper().err().contains("waiting");
  }
}
