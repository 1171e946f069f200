package allot.e2e.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Cgroups;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A job keeps its place while it cannot use a slot. */
class WaitingJobsIT {
  private static final String MACHINE = "NUM_CPUS = 1";
  private static final String LICENCE = "MACHINE_RESOURCE_Lic = 1";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aResourceThatIsLeftOutOfAReloadAndARestartCostsNoJob() {
    Agent agent = sandbox.agent(MACHINE, LICENCE).start();
    Job holder = agent.hold();
    Job licensed = agent.enqueue("-r", "lic=1");

    agent.configure(MACHINE).allot("reload").run().succeeded().said("1 waiting job", "Lic");
    licensed.wrapper().awaitErr("no resource");
    agent.kill();
    agent.start().process().awaitErr("1 waiting job");
    Await.until("it to rejoin", () -> licensed.wrapper().err().split("no resource", -1).length > 2);
    holder.release();
    agent.job("", "true").run().succeeded();
    assertThat(agent.waiting().get(0).text("WaitReason")).contains("no resource");

    agent.configure(MACHINE, LICENCE).ask(Message.fromClient("reload"));
    licensed.awaitStart().release();
  }

  @Test
  void norDoesItCostAJobThatFoundTheQueueFull() {
    String limit = "MAX_WAITING_JOBS_PER_USER = 1";
    Agent agent = sandbox.agent(MACHINE, LICENCE, limit).start();
    Job holder = agent.hold();
    Job queued = agent.enqueue();
    Running putOff = agent.job("-r lic=1", "true").start().awaitErr("waiting to join");

    agent.configure(MACHINE, limit).ask(Message.fromClient("reload"));
    putOff.awaitErr("unless the configuration changes back");
    agent.job("-r lic=1", "true").run().exited(125);

    agent.configure(MACHINE, LICENCE, limit).ask(Message.fromClient("reload"));
    holder.release();
    queued.awaitStart().release();
    putOff.finish().succeeded();
  }

  @Test
  void aStoppedJobIsPassedOverUntilItIsContinued() {
    Agent agent = sandbox.agent(MACHINE).start();
    Job holder = agent.hold();
    Job run = agent.enqueue();
    Job exec = Job.start(agent.allot("exec"));
    exec.wrapper().awaitErr("is waiting");
    long child = ProcessHandle.of(run.wrapper().pid()).get().children().findAny().get().pid();
    Machine.signal(child, "STOP");
    exec.wrapper().signal("STOP");

    holder.release();
    assertPassedOver(agent, 2);
    exec.wrapper().signal("CONT");
    exec.awaitStart().release();
    Machine.signal(child, "CONT");
    run.awaitStart().release();
  }

  @Test
  void aJobThatHasJustBeenContinuedHasItsTurn() {
    Agent agent = sandbox.agent(MACHINE).start();
    Job holder = agent.hold();
    Job first = Job.start(agent.allot("exec"));
    first.wrapper().awaitErr("is waiting");
    Job second = agent.enqueue();
    first.wrapper().signal("STOP");
    Await.until("the reason", () -> agent.waiting().get(0).text("WaitReason").contains("stopped"));

    first.wrapper().signal("CONT");
    holder.release();

    Await.until("a job to start", () -> first.hasStarted() || second.hasStarted());
    assertThat(second.hasStarted()).isFalse();
  }

  @Test
  @NeedsRoot
  void aFrozenJobIsPassedOverUntilItIsThawed() {
    Agent agent = sandbox.agent(MACHINE).start();
    Job holder = agent.hold();
    Path cgroup = Cgroups.make(sandbox.cgroup().resolve("login"));
    Job frozen = Job.start(agent.allot("run").inCgroup(cgroup));
    frozen.wrapper().awaitErr("is waiting");
    sandbox.shell("echo 1 >" + cgroup + "/cgroup.freeze").run().succeeded();
    Await.until("the reason", () -> agent.waiting().get(0).text("WaitReason").contains("frozen"));

    holder.release();
    assertPassedOver(agent, 1);
    sandbox.shell("echo 0 >" + cgroup + "/cgroup.freeze").run().succeeded();
    frozen.awaitStart().release();
  }

  private static void assertPassedOver(Agent agent, int jobs) {
    agent.job("", "true").run().succeeded();
    assertThat(agent.waiting())
        .hasSize(jobs)
        .allSatisfy(job -> assertThat(job.text("WaitReason")).contains("stopped or frozen"));
  }
}
