package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A command behaves under the wrapper as it does without. */
class TransparencyIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent = SANDBOX.agent("NUM_CPUS = 2", "MEMORY = 1024").start();
  }

  /** Each script runs with nothing for $W, then with each of the wrapper's commands. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "$W printf '[%s]' '' 'a b' -c --help -- '*' \"$(printf 'x\\ny\\377')\" | od -c",
        "$W sh -c 'exit 3'; echo $?; $W sh -c 'exit 255'; echo $?",
        "seq 100000 | $W cat | $W cksum",
        "{ $W yes; echo $? >status; } | head -1; cat status",
        "mkdir -p 'a b' && cd 'a b' && umask 027 && $W sh -c 'pwd; umask'",
        "$W ls /proc/self/fd 7</dev/null 9>/dev/null",
        "$W sh -c 'for n in 0 1 2 3 4; do [ -e /proc/$$/fd/$n ]; s=$s$?; done; echo $s >fds'"
            + " <&- >&- 2>&-; cat fds",
        "env --ignore-signal=HUP,PIPE,CHLD --block-signal=USR1,TERM"
            + " $W grep -E 'Sig(Blk|Ign|Pnd)' /proc/self/status",
        "env --ignore-signal=CHLD $W sh -c 'exit 7'; echo $?",
        "echo 'echo no interpreter line: $1' >plain; chmod +x plain; $W ./plain x",
        "touch data; for c in ./data / ./absent absent; do $W $c; echo $?; done 2>/dev/null",
        "[ $($W cut -d ' ' -f 5 /proc/self/stat) = $(cut -d ' ' -f 5 /proc/$$/stat) ]; echo $?",
        "$W sh -c 'trap \"echo got\" USR1; kill -USR1 $$; echo once'",
        "$W env | cut -d = -f 1 | grep -E '^(LC_|JAVA|JDK|LD_|CLASSPATH)' | sort",
      })
  void givesTheSameOutput(String script) {
    Result bare = agent.shell(script).env("W", "").run();
    assertThat(bare.out()).isNotEmpty();
    for (String wrapper : List.of("allot run -q", "allot exec -q")) {
      Result wrapped = agent.shell(script).env("W", wrapper).run().exited(bare.status());
      assertThat(wrapped.out()).as(wrapper).isEqualTo(bare.out());
      assertThat(wrapped.err()).as(wrapper).isEqualTo(bare.err());
    }
  }

  @Test
  void aRelativeSocketIsFoundFromAnotherDirectory() {
    String script =
        "ln -s \"$ALLOT_SOCKET\" near &&"
            + " ALLOT_SOCKET=near allot run sh -c 'cd / && allot run true'";
    agent.shell(script).run().succeeded();
  }

  @Test
  void execKeepsTheProcessId() {
    Job job = Job.start(agent.allot("exec")).awaitStart();
    assertThat(job.pid()).isEqualTo(job.wrapper().pid());
    job.release();
  }

  @Test
  void aPipeEndsWhenTheJobClosesIt() {
    Running pipeline =
        agent.shell("allot run sh -c 'exec >&- 5>&-; cat >&2' 5>&1 | { cat; echo ended; }").start();
    pipeline.awaitOut("ended").type("still here\n").finish().said("still here");
  }

  @Test
  void aWriterLearnsThatTheJobClosedItsInput() {
    agent
        .shell("exec 6<&0; { yes; echo refused >&2; } | allot run sh -c 'exec cat <&6'")
        .start()
        .awaitErr("refused")
        .finish()
        .succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "HUP", "USR1", "WINCH", "ALRM"})
  void forwardsASignal(String name) {
    String script = "trap 'exit 42' " + name + "; echo up; sleep 1000 & wait";
    agent.job("", script).start().awaitOut("up").signal(name).awaitEnd().exited(42);
  }

  /** A shell tells a death by signal from an exit with the same number by its message. */
  @Test
  void diesOfTheJobsSignalWithoutACoreOfItsOwn() {
    Result result =
        agent
            .shell("ulimit -c $(ulimit -Hc); allot run sh -c 'ulimit -c 0; kill -SEGV $$'; echo $?")
            .run()
            .said("Segmentation fault");
    assertThat(result.lines()).containsExactly("139");
    assertThat(result.err()).doesNotContain("core dumped");
  }

  @Test
  void aJobStoppedAndContinuedByItselfStillEnds() {
    Job job = agent.hold();
    Machine.signal(job.pid(), "STOP");
    Await.pause(200);
    Machine.signal(job.pid(), "CONT");
    job.release();
  }

  @Test
  void adoptsAndReapsTheJobsOrphans() {
    Running wrapper = agent.job("", "(sleep 1000 & echo $!); cat").start();
    long orphan = Long.parseLong(wrapper.awaitLines(1).get(0));
    Await.until(
        "the orphan's adoption",
        () -> ProcessHandle.of(orphan).get().parent().get().pid() == wrapper.pid());
    Machine.signal(orphan, "KILL");
    Await.until("the orphan to be reaped", () -> ProcessHandle.of(orphan).isEmpty());
    wrapper.finish().succeeded();
  }

  @Test
  void theSlotIsFreeWhenTheWrapperReturns() {
    agent
        .shell("for i in $(seq 20); do allot run -c 2 --no-wait sh -c 'sleep 9 &' || exit; done")
        .run()
        .succeeded();
  }

  @Test
  void recursiveMakeKeepsItsJobserverInAOneCoreSlot() {
    // Each recipe waits for the other three, so make ends only if it really has four tokens.
    SANDBOX.file(
        "inner.mk",
        "all: a b c d\na b c d:\n\t@touch $@.up; until cat a.up b.up c.up d.up 2>/dev/null;"
            + " do sleep 0.05; done; echo $@\n");
    SANDBOX.file("outer.mk", "all:\n\t+@allot run -q -c 1 $(MAKE) -s -f ../inner.mk\n");
    Result result = agent.shell("make -s -j4 -f ../outer.mk").run().succeeded();
    assertThat(result.lines()).containsExactlyInAnyOrder("a", "b", "c", "d");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void allotShServesAsMakesShell() {
    SANDBOX.file("shell.mk", ".SHELLFLAGS = -ec\nall:\n\t@echo $$CORES $$MEMORY\n");
    Result result =
        agent
            .shell("make -f ../shell.mk SHELL=\"$(command -v allot-sh)\"")
            .env("CONDOR_SUBMIT_SPECS", "request_memory = 256")
            .run();
    assertThat(result.succeeded().lines()).containsExactly("1 256");
  }
}
