package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Job;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a job takes from its caller, and what it leaves alone until it starts. */
class StartingIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent = SANDBOX.agent("NUM_CPUS = 1", "MEMORY = 1024").start();
  }

  private static String read(String file) {
    return Machine.read(SANDBOX.work().resolve(file));
  }

  private static void write(String file, String text) {
    Machine.write(SANDBOX.work().resolve(file), text);
  }

  private static Result shell(String script) {
    return agent.shell(script).run();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          :                                              | no-such-program   | 127 | not found
          :                                              | --env PATH=/ true | 127 | not found
          :                                              | /                 | 126 | regular file
          echo >c                                        | ./c               | 126 | chmod +x
          printf '#!/bin/sh\\r\\n' >c; chmod +x c          | ./c               | 127 | Windows
          printf '#!/usr/bin/env sh\\r\\n' >c; chmod +x c  | ./c               | 127 | Windows
          echo '#!/no/shell' >c; chmod +x c              | ./c               | 127 | /no/shell
          sed s/ld-linux/ld-other/ /bin/true >c; chmod +x c | ./c            | 127 | ld-other
          """)
  void aCommandThatCannotRunDoesNotWait(String making, String command, int status, String cause) {
    Job holder = agent.hold();
    shell("rm -f c; " + making).succeeded();
    for (String way : new String[] {"run", "exec", "run --detach"}) {
      shell("allot " + way + " " + command).exited(status).said(cause);
    }
    holder.release();
  }

  @Test
  void whatExecvpWouldRunIsNotRefused() {
    Result result =
        shell(
            """
            mkdir first second; echo '#!/no/shell' >first/tool; echo 'echo bare' >second/tool
            printf '#!/usr/bin/env -S /bin/sh -e\\necho split\\n' >split; chmod +x */tool split
            allot run --env PATH=first:second tool && allot run --env PATH= split &&
              allot run --env-clear echo default
            """);
    assertThat(result.succeeded().lines()).containsExactly("bare", "split", "default");
  }

  @Test
  void submitStartsNoJobIfALaterProgramCannotRun() {
    write("bad.sub", "executable = $(p)\nqueue p in (/bin/true, bad.sub)");
    Result result = shell("allot submit bad.sub").exited(125).said("line 1", "chmod +x");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aJobThatNeverStartsLeavesARunningJobsLogAlone() {
    String detach = "allot run -q --detach --output log --error log ";
    shell(detach + "sh -c 'echo one; until [ -e go ]; do sleep 0.05; done; echo two'").succeeded();
    Await.until("the first line", () -> read("log").equals("one"));

    giveUp(detach);
    shell("touch go");
    agent.awaitIdle();

    assertThat(read("log")).isEqualTo("one\ntwo");
    Job holder = agent.hold();
    giveUp(detach);
    holder.release();
    assertThat(read("log")).startsWith("one\ntwo\nallot: ");
  }

  private static void giveUp(String detach) {
    shell(detach + "--wait 1 true marker").succeeded();
    Await.until(
        "its wrapper's end",
        () ->
            SANDBOX.processes().stream()
                .noneMatch(each -> each.info().commandLine().orElse("").endsWith("marker")));
  }

  @Test
  void aLogThatWasRenamedDuringTheWaitIsKept() {
    Job holder = agent.hold();
    shell("echo old >out; allot run --detach --output out echo new && mv out out.1").succeeded();
    holder.release();
    agent.awaitIdle();
    assertThat(read("out.1") + " " + read("out")).isEqualTo("old new");
  }

  @Test
  void noVariableStaysInACommandLine() {
    Job holder = agent.hold();
    write("env.sub", "shell = echo $A $B\noutput = a\nenvironment = A=hush1;B=$(b)\nqueue");
    shell(
            """
            allot submit env.sub b=hush2
            allot run --detach --output c --env C=hush3 -a environment=D=hush4 sh -c 'echo $C'
            """)
        .succeeded();

    assertThat(agent.waiting()).hasSize(2);
    assertThat(SANDBOX.processes())
        .hasSizeGreaterThan(4)
        .noneMatch(each -> shell("grep -q hush /proc/" + each.pid() + "/cmdline").status() == 0);
    holder.release();
    agent.awaitIdle();
    assertThat(read("a") + " " + read("c")).isEqualTo("hush1 hush2 hush3");
  }

  @Test
  void everyWayOfStartingGivesTheCallersLimitsSignalsAndBytes() {
    Path facts =
        SANDBOX.script(
            "facts",
            """
            ulimit -Sn; grep -E 'SigBlk|SigIgn' /proc/self/status
            printf %s "$1 $V ${LC_ALL-unset}" | od -An -c
            """);
    write(
        "facts.sub",
        "executable = $(F)\narguments = $(a)\ngetenv = true\noutput = by-submit\nqueue");
    agent
        .shell(
            """
            ulimit -Sn 321; trap '' PIPE TERM; V=$(printf 'k\\366ln'); export V; unset LC_ALL
            "$F" "$V" >direct
            allot submit facts.sub a="$V" F="$F"
            allot agent -- sh -c '"$F" "$0" >&7' "$V" 7>by-agent
            """)
        .env("F", facts.toString())
        .run()
        .succeeded();
    agent.awaitIdle();

    assertThat(read("direct")).startsWith("321").contains("366");
    // A queued job is not its submitter's child, and ignores no signal.
    assertThat(read("by-submit"))
        .isEqualTo(read("direct").replaceFirst("SigIgn:\t\\w+", "SigIgn:\t" + "0".repeat(16)));
    assertThat(read("by-agent")).isEqualTo(read("direct"));
  }

  @Test
  void namesThatAreNotUtf8ReachTheJob() {
    shell(
            """
            n=$(printf 'k\\366ln'); mkdir "$n"; cd "$n"; echo found >"$n.dat"; cp /bin/cat .
            printf 'executable = cat\\narguments = $(f)\\noutput = $(f).out\\nbatch_name = $(f)\\n' >"$n"
            echo 'queue f matching *.dat' >>"$n"; allot submit "$n"
            """)
        .succeeded();
    agent.awaitIdle();
    assertThat(shell("cat \"$(printf 'k\\366ln/k\\366ln.dat.out')\"").lines())
        .containsExactly("found");
  }

  @Test
  void commandsWorkFromARemovedDirectory() {
    String enter = "mkdir gone; cd gone; rmdir ../gone; ";
    shell(enter + "allot queue").succeeded();
    shell(enter + "allot submit etc/passwd").exited(125).said("no such file", "has been removed");
  }
}
