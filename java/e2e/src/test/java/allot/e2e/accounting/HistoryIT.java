package allot.e2e.accounting;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.History;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Running;
import allot.e2e.harness.Sandbox;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HistoryIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private static List<Long> numbers(Agent agent) {
    return History.of(agent).stream().map(ad -> ad.number("ClusterId")).toList();
  }

  private static List<Long> downFrom(long newest) {
    return LongStream.range(0, newest).map(i -> newest - i).boxed().toList();
  }

  private static Ad endedWith(Agent agent, long job, String cause) {
    Ad record = History.await(agent, job);
    assertThat(record.text("EndCause")).as("%s", record).isEqualTo(cause);
    return record;
  }

  @Test
  void eachWayToEndIsRecorded() {
    Agent agent =
        sandbox
            .agent(
                "NUM_CPUS = 1",
                "MEMORY = 1024",
                "POLLING_INTERVAL = 1",
                "MACHINE_RESOURCE_Port = a b",
                "PREEMPT = TARGET.Unwanted =?= true")
            .start();

    agent.job("-r Port=1 -a +ExitSignal=5", "exit 3").run().exited(3);
    Ad first = History.newest(agent);
    assertThat(first.number("ExitCode")).isEqualTo(3);
    assertThat(first.has("ExitSignal")).isFalse();
    assertThat(first.text("AssignedPort")).isEqualTo("a");
    assertThat(first.number("Uid")).isEqualTo(Machine.UID);

    agent.job("", "kill -TERM $$").run().exited(143);
    assertThat(endedWith(agent, 2, "signal").number("ExitSignal")).isEqualTo(15);
    agent.job("-t 1", "exec sleep 600").run().exited(124);
    assertThat(endedWith(agent, 3, "time_limit").number("RemoteWallClockTime")).isPositive();
    agent.job("-a +Unwanted=true", "exec sleep 600").run();
    assertThat(endedWith(agent, 4, "preempted").text("EndReason")).contains("Unwanted");

    String hog = "{ head -c 400M /dev/zero && cat; } | tail >/dev/null";
    agent.allot("exec", "-m", "128M", "sh", "-c", hog).start().awaitEnd().exited(137);
    assertThat(endedWith(agent, 5, "memory").number("MemoryUsage")).isGreaterThan(100);

    Job running = agent.hold("--name", "a\u001b[2J\nb");
    Job waiting = agent.enqueue();
    agent.allot("cancel", "7", "6").run().succeeded();
    running.wrapper().awaitEnd();
    waiting.wrapper().awaitEnd();
    assertThat(endedWith(agent, 6, "cancelled").has("JobStartDate")).isTrue();
    assertThat(endedWith(agent, 7, "cancelled").has("JobStartDate")).isFalse();

    Result table = agent.allot("history").run().succeeded();
    assertThat(table.lines()).hasSize(8);
    assertThat(table.out())
        .contains("exit 3", "signal 15 (TERM)", "time limit of 1s", "a\\x1b[2J\\nb")
        .containsPattern("out of memory: limit 128 MiB, peak \\d+ MiB");
    agent.job("", "true").run().succeeded();
    assertThat(agent.allot("history", "--failed", "--af", "ClusterId").run().lines())
        .containsExactlyInAnyOrder("1", "2", "3", "4", "5", "6", "7");
  }

  @Test
  void aReportKeepsTheJobsThatLeaveTheHistory() {
    Agent agent = sandbox.agent("MAX_HISTORY_LOG = 1", "MAX_HISTORY_ROTATIONS = 1").start();
    for (int status = 0; status < 4; status++) {
      agent.job("--name =1,2", "exit " + status).run().exited(status);
    }

    assertThat(numbers(agent)).doesNotContain(1L);
    assertThat(agent.allot("report", "--by", "name", "--since", "1d", "--csv").run().lines())
        .satisfiesExactly(
            header -> assertThat(header).startsWith("Name,Jobs,Failures,"),
            row -> assertThat(row).startsWith("\"'=1,2\",4,3,"));
    assertThat(agent.allot("report", "--until", "1d").run().out()).contains("No job ended");
  }

  @Test
  void aLongHistoryIsListedWholeOrInPart() throws IOException {
    Agent agent = sandbox.agent("NUM_CPUS = 1").start();
    agent.job("", "true").run().succeeded();
    History.newest(agent);
    agent.kill();
    Path file = agent.state().resolve("history/1");
    List<String> lines = Files.readAllLines(file);
    StringBuilder text = new StringBuilder(lines.get(0) + "\n");
    for (int job = 1; job <= 2500; job++) {
      text.append(lines.get(1).replace("ClusterId = 1;", "ClusterId = " + job + ";"));
      text.append(job == 1200 ? "\n[ ClusterId = \n" : "\n");
    }
    Files.writeString(file, text.append("[ ClusterId = 2501; Own"));
    agent.start();

    Result all = agent.allot("history", "--json").run().succeeded().said("damaged", ": 1");
    JsonNode ads = new ObjectMapper().readTree(all.out());
    assertThat(ads.findValues("ClusterId").stream().map(JsonNode::asLong))
        .isEqualTo(downFrom(2500));
    assertThat(agent.allot("history").run().succeeded().lines())
        .hasSize(23)
        .last()
        .asString()
        .contains("--all");
    assertThat(
            agent
                .allot("history", "--constraint", "ClusterId % 1000 == 0", "-n", "1")
                .with("--af", "ClusterId")
                .run()
                .lines())
        .containsExactly("2000");
    agent.allot("history", "3", "2501").run().exited(1).said("no job 2501;");
  }

  @Test
  void killingTheAgentNeitherLosesNorRepeatsAJob() {
    Agent agent = sandbox.agent("NUM_CPUS = 2").start();
    Job unseen = Job.start(agent.allot("exec")).awaitStart();
    Running stream =
        agent.shell("until [ -e stop ]; do allot run -q sh -c 'echo $ALLOT_JOB'; done").start();
    for (int kill = 1; kill <= 2; kill++) {
      stream.awaitLines(20 + (int) stream.out().lines().count());
      agent.kill();
      if (kill == 1) {
        unseen.release();
      }
      agent.start();
    }
    Machine.write(sandbox.work().resolve("stop"), "");
    List<Long> ran = stream.awaitEnd().lines().stream().map(Long::parseLong).toList();
    agent.awaitIdle();

    assertThat(endedWith(agent, 1, "unseen").has("RemoteWallClockTime")).isFalse();
    Await.value("every job's record", () -> numbers(agent), found -> found.containsAll(ran));
    assertThat(numbers(agent)).doesNotHaveDuplicates();
  }

  /** A limit on the size of files makes the kernel take part of a line, as a full disk does. */
  @Test
  void aWriteThatFailsHalfwayLosesNothing() throws IOException {
    Agent agent = sandbox.agent("NUM_CPUS = 1").start();
    agent.shell("for i in $(seq 30); do allot run true; done").run().succeeded();
    assertThat(numbers(agent)).hasSize(30);
    Path file = agent.state().resolve("history/1");
    long limit = Files.size(file) + 100;
    String pid = "--pid=" + agent.self().number("Pid");
    sandbox.command("prlimit", pid, "--fsize=" + limit + ":").run().succeeded();

    agent.shell("allot run true; allot run true").run().succeeded();
    assertThat(numbers(agent)).isEqualTo(downFrom(32));
    assertThat(agent.self().value("Faults").toString()).contains("cannot write the history");

    sandbox.command("prlimit", pid, "--fsize=unlimited:").run().succeeded();
    Await.until("the records to be written", () -> Files.readAllLines(file).size() == 33);
    assertThat(numbers(agent)).isEqualTo(downFrom(32));
    assertThat(agent.self().value("Faults").toString()).doesNotContain("history");
  }
}
