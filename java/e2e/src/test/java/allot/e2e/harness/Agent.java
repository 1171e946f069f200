package allot.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** An {@code allot agent} with a socket, a state directory and a cgroup root of its own. */
public final class Agent {
  private final Sandbox sandbox;
  private final String name;
  private String configuration;
  private User user = User.SELF;
  private boolean controllers = true;
  private UnaryOperator<Command> adjustment = UnaryOperator.identity();
  private Running process;

  Agent(Sandbox sandbox, String name, String configuration) {
    this.sandbox = sandbox;
    this.name = name;
    this.configuration = configuration;
  }

  /** An ordinary user's agent has no cgroups, and so finds processes by their ancestry. */
  public Agent as(User user) {
    this.user = user;
    return this;
  }

  /** Gives a root agent a tree with no controllers, as a host with cgroup v1 would. */
  public Agent withoutControllers() {
    controllers = false;
    return this;
  }

  /** Changes the command that starts it, from its next start on. */
  public Agent startedWith(UnaryOperator<Command> change) {
    adjustment = change;
    return this;
  }

  /** Starts it, or starts it again on the same state, and waits until it answers. */
  public Agent start() {
    process = adjustment.apply(command()).start();
    process.await("the agent to listen", this::listens);
    self();
    return this;
  }

  /** The command that starts it, for tests of a start that fails. */
  public Command command() {
    configure(configuration);
    return sandbox
        .allot("agent", "--config", configFile().toString())
        .with("--socket", socket().toString(), "--state", state().toString())
        .as(user);
  }

  /** Rewrites its configuration file, which it will read at its next start or reload. */
  public Agent configure(String... lines) {
    configuration = String.join("\n", lines);
    boolean hasTree = user.uid() == 0 && Cgroups.areWritable();
    sandbox.file(
        name + ".conf", configuration + (hasTree ? "\nCGROUP_ROOT = " + tree() : "") + "\n");
    return this;
  }

  private Path tree() {
    Path parent = Cgroups.makeWithControllers(sandbox.cgroup().resolve(name));
    return controllers
        ? Cgroups.makeWithControllers(parent.resolve("root"))
        : Cgroups.make(occupied(parent.resolve("bare")).resolve("root"));
  }

  /** The agent enables controllers above its root, but cannot where a stranger's process lives. */
  private Path occupied(Path cgroup) {
    if (Files.notExists(cgroup)) {
      sandbox.shell("sleep infinity &").inCgroup(Cgroups.make(cgroup)).run().succeeded();
    }
    return cgroup;
  }

  public Path configFile() {
    return sandbox.directory().resolve(name + ".conf");
  }

  public Path socket() {
    return sandbox.subdirectory(name, "rwxr-xr-x", user).resolve("socket");
  }

  public Path state() {
    return socket().resolveSibling("state");
  }

  public Running process() {
    return process;
  }

  public String log() {
    return process == null ? "" : process.err();
  }

  /** As {@code kill -9} does. */
  public void kill() {
    process.kill();
    process.awaitEnd();
  }

  /** {@code allot ARGUMENTS} against this agent, as its user unless the test names another. */
  public Command allot(String... arguments) {
    return client(sandbox.allot(arguments));
  }

  /** A script in which {@code allot} reaches this agent. */
  public Command shell(String script) {
    return client(sandbox.shell(script));
  }

  /** {@code allot run OPTIONS -- sh -c SCRIPT}; the options are split at spaces. */
  public Command job(String options, String script) {
    return allot(("run " + options).split(" +")).with("--", "sh", "-c", script);
  }

  /** Starts a job that holds its slot, and waits until it runs. */
  public Job hold(String... options) {
    return Job.start(allot("run").with(options)).awaitStart();
  }

  /** Starts such a job, and waits until it is told that it waits, by when it has a record. */
  public Job enqueue(String... options) {
    Job job = Job.start(allot("run").with(options));
    Running wrapper = job.wrapper();
    wrapper.await(
        "the job to wait", () -> job.hasStarted() || wrapper.err().contains("is waiting"));
    assertThat(job.hasStarted()).as("a job that should wait has started").isFalse();
    return job;
  }

  public List<Ad> slots() {
    return query("slots");
  }

  /** The slot with this name, less the host's. */
  public Ad slot(String slotName) {
    List<Ad> slots = slots();
    return slots.stream()
        .filter(slot -> slot.text("Name").startsWith(slotName + "@"))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no " + slotName + " in " + slots));
  }

  public List<Ad> jobs() {
    return query("jobs");
  }

  public List<Ad> waiting() {
    return jobs().stream().filter(job -> job.number("JobStatus") == 1).toList();
  }

  /** The agent's own ad. */
  public Ad self() {
    return query("agent").get(0);
  }

  /** Waits until no job is booked and no slot has a cgroup. */
  public void awaitIdle() {
    Await.value("every job to go", this::jobs, List::isEmpty);
    Await.value(
        "every slot to be free",
        this::slots,
        slots -> slots.stream().allMatch(slot -> slot.text("State").equals("Unclaimed")));
    Await.value("every slot's cgroup to go", this::slotCgroups, List::isEmpty);
  }

  public List<Path> slotCgroups() {
    Ad self = self();
    return !self.has("CgroupRoot")
        ? List.of()
        : Cgroups.below(Path.of(self.text("CgroupRoot"))).stream()
            .filter(cgroup -> cgroup.getFileName().toString().startsWith("slot"))
            .toList();
  }

  /** Sends one message over the socket, as the tester, and returns the first answer. */
  public Message ask(Message message) {
    try (Connection connection = new Connection(socket())) {
      return connection.send(message.encode()).receive().orElseThrow(IOException::new);
    } catch (IOException e) {
      throw new AssertionError("no answer from " + this + ", whose log is:\n" + log(), e);
    }
  }

  public List<Ad> query(String what) {
    Message answer = ask(Message.fromClient("query").add("what", what));
    assertThat(answer.kind()).as("answer %s", answer.all("message")).isEqualTo("ads");
    List<Ad> ads = new ArrayList<>();
    for (String text : answer.all("ad")) {
      ads.add(new Ad(Await.unchecked(() -> ClassAd.parse(text))));
    }
    return ads;
  }

  private Command client(Command command) {
    return command.env("ALLOT_SOCKET", socket().toString()).as(user);
  }

  private boolean listens() {
    try {
      new Connection(socket()).close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  boolean is(Running command) {
    return command == process;
  }

  boolean isAlive() {
    return process != null && process.isAlive();
  }

  void killIfAlive() {
    if (isAlive()) {
      kill();
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
