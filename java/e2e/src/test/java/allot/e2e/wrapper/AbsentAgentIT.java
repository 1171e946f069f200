package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The wrapper's side of an agent that is down: before, during and after a job's wait. */
@Tag("slow")
class AbsentAgentIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void neverRunsAJobUnconfined() {
    Result result = sandbox.allot("run", "echo", "ran").run().exited(125);
    assertThat(result.said("no agent listens", "ALLOT_SOCKET").out()).isEmpty();
  }

  @Test
  void saysWhenTheAgentIsSilent() {
    Agent agent = sandbox.agent("NUM_CPUS = 1").start();
    agent.process().signal("STOP");
    Running job = agent.job("", "echo ran").start().awaitErr("has not answered yet");
    agent.process().signal("CONT");
    assertThat(job.awaitEnd().exited(0).lines()).containsExactly("ran");
  }

  @Test
  void aJobCancelledBeforeItHasReconnectedStaysCancelled() {
    Agent agent = sandbox.agent("NUM_CPUS = 1").start();
    agent.hold();
    Job waiting = agent.enqueue();
    long child = ProcessHandle.of(waiting.wrapper().pid()).get().children().findAny().get().pid();
    Machine.signal(child, "STOP");
    agent.kill();
    agent.start();

    agent.allot("cancel", "2").run().exited(0);
    Machine.signal(child, "CONT");
    waiting.wrapper().awaitEnd().exited(125).said("job 2 was cancelled");
  }

  @Test
  void eachWrapperMeetsTheLossInItsOwnWay() {
    Agent agent = sandbox.agent("NUM_CPUS = 1", "MEMORY = 1024").start();
    Running running = agent.job("", "echo up; cat; exit 9").start().awaitOut("up");
    Job patient = agent.enqueue();
    Job killed = agent.enqueue();
    Running hurried = agent.job("--wait 4s", "echo ran").start().awaitErr("allot:");
    agent.kill();

    running.closeInput();
    long child = ProcessHandle.of(killed.wrapper().pid()).get().children().findAny().get().pid();
    killed.wrapper().signal("KILL");
    Await.until("the waiting child to die with its wrapper", () -> !Machine.isAlive(child));
    running.awaitEnd().exited(9).said("is down");
    assertThat(hurried.awaitEnd().exited(75).out()).isEmpty();

    agent.start();
    patient.awaitStart().release();
    assertThat(patient.wrapper().err()).containsOnlyOnce("lost the agent");
  }
}
