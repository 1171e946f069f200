package allot.e2e.wrapper;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.e2e.harness.Ad;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.NeedsRoot;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a job gets, and does not get, when root's agent starts it for another user. */
@NeedsRoot
class SubmitterIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  /** All that a process hands down, as far as a slot does not decide it. */
  private static final String DESCRIBE =
      """
      pwd; umask; nice; echo "$AWKWARD|$LC_ALL|$AGENT_ONLY"; ls /proc/self/fd
      cat /proc/self/coredump_filter
      grep -E '^(Uid|Gid|Groups|Cap|NoNewPrivs|Seccomp)' /proc/self/status
      grep -v 'resident set' /proc/self/limits
      """;

  /** A login that differs from the agent in all of that. */
  private static final String LOGIN =
      """
      umask 027; ulimit -S -n 300; ulimit -H -n 700; ulimit -t 5000
      echo 0x23 >/proc/self/coredump_filter
      export AWKWARD="$(printf 'a\\377\\n=b')"
      exec nice -n 4 setpriv --reuid 65533 --regid 65530 --groups 7,65531 sh -c "$0"
      """;

  private static Agent agent;

  @BeforeAll
  static void start() {
    agent =
        SANDBOX
            .agent("NUM_CPUS = 2", "MEMORY = 1024")
            .startedWith(command -> command.env("AGENT_ONLY", "leaked"))
            .start();
  }

  private static Command shell(String script) {
    return agent.shell(script).as(User.OTHER);
  }

  private static String submit(String arguments) {
    return shell("allot submit " + arguments).run().succeeded().out().strip();
  }

  private static Ad awaitEnd(String number) {
    Message question = Message.fromClient("history").add("job", number);
    Callable<Ad> record = () -> new Ad(ClassAd.parse(agent.ask(question).text("ad").orElse("[]")));
    return Await.value("the job to end", record, ad -> ad.has("EndCause"));
  }

  private static String read(String name) {
    return Await.value(
        name, () -> Files.readString(SANDBOX.work().resolve(name), ISO_8859_1), any -> true);
  }

  @Test
  void aJobIsAsItsSubmitterWasWhetherFromACommandOrAFile() {
    Path script = SANDBOX.script("describe", DESCRIBE);
    Path file =
        SANDBOX.file(
            "job.sub",
            "executable = %s\ngetenv = true\noutput = of-file\nqueue\n".formatted(script));
    String submit = "%1$s >direct; allot submit -o of-command -- %1$s && allot submit %2$s >&2";
    Result result = agent.shell(LOGIN).with(submit.formatted(script, file)).run().succeeded();
    long number = Long.parseLong(result.lines().get(0));
    awaitEnd(Long.toString(number));
    awaitEnd(Long.toString(number + 1));

    assertThat(read("direct")).contains("65531", "0027", "a\u00ff\n=b||\n");
    assertThat(read("of-command")).isEqualTo(read("direct"));
    assertThat(read("of-file")).isEqualTo(read("direct"));
  }

  @Test
  void aJobHasNoSignalStateOfTheAgentsAndNoWayIntoItsWrapper() {
    awaitEnd(submit("-o signals -- grep -E '^Sig(Blk|Ign)' /proc/self/status"));
    awaitEnd(submit("-o wrapper -- sh -c 'ls /proc/$PPID/fd/; grep ^Uid /proc/$PPID/status'"));

    assertThat(read("signals")).matches("SigBlk:\t0+\nSigIgn:\t0+\n");
    assertThat(read("wrapper")).contains("Permission denied", "65533\t65533\t65533\t65533");
  }

  @Test
  void aJobCannotWriteWhereItsUserCannot() {
    Path roots = SANDBOX.file("roots", "kept");
    shell("ln -s " + roots + " link").run().succeeded();
    for (String output : List.of("link", SANDBOX.directory() + "/new")) {
      Ad job = awaitEnd(submit("-o " + output + " -- echo written"));
      assertThat(job.text("EndCause")).isEqualTo("launch_failed");
      assertThat(job.text("EndReason")).contains(output, "Permission denied");
    }
    assertThat(roots).hasContent("kept");
    assertThat(SANDBOX.directory().resolve("new")).doesNotExist();
  }

  @Test
  void nobodyElseCanReadTheEnvironmentOfAWaitingOrRunningJob() {
    String secret = "swordfish";
    String job =
        "allot submit -c 2 -o /dev/null -- sh -c 'touch up; until [ -e down ]; do sleep 0.1; done'";
    shell(job + "; " + job).env("TOKEN", secret).run().succeeded();
    Await.until("the first job to start", () -> Files.exists(SANDBOX.work().resolve("up")));

    Command search =
        agent
            .shell(
                "allot queue --long | grep -c \"$0\"; grep -rlsa \"$0\" \"$1\" /proc/[0-9]*/environ /proc/[0-9]*/cmdline")
            .with("sword[f]ish", agent.state().toString());
    assertThat(search.as(User.SELF).run().out()).contains(agent.state().toString(), "/environ");
    assertThat(search.as(User.ORDINARY).run().lines()).containsExactly("0");
    Machine.write(SANDBOX.work().resolve("down"), "");
  }

  @Test
  void outputIsOpenedAtTheStartAndALaterAttemptAppends() {
    String number =
        shell("echo old >log; allot submit --hold --retries 1 -o log -- sh -c 'echo try; exit 1'")
            .run()
            .succeeded()
            .out()
            .strip();
    assertThat(read("log")).isEqualTo("old\n");
    shell("allot release %1$s; allot wait %1$s".formatted(number)).run().exited(1);
    assertThat(read("log").lines().filter(line -> !line.startsWith("allot:")))
        .containsExactly("try", "try");
  }

  @Test
  void aMissingDirectoryOrProgramEndsTheJobWithThatCause() {
    Result missing = shell("allot submit -o missing -- ./nothing").run().succeeded();
    Ad program = awaitEnd(missing.said("./nothing", "it will fail").out().strip());
    assertThat(program.text("EndCause")).isEqualTo("launch_failed");
    assertThat(program.text("EndReason")).isEqualTo("./nothing: command not found");
    assertThat(read("missing")).isEqualTo("allot: ./nothing: command not found\n");

    String script =
        "mkdir gone; n=$(cd gone; allot submit --hold -- true); rmdir gone; echo $n; allot release $n";
    Ad directory = awaitEnd(shell(script).run().succeeded().lines().get(0));
    assertThat(directory.text("EndReason")).contains("/gone", "No such file");
  }

  @Test
  void aJobThatSignalsItsOwnGroupEndsOnce() {
    Ad job = awaitEnd(submit("-o /dev/null -- sh -c 'echo once >>group; kill 0'"));
    assertThat(job.number("ExitSignal")).isEqualTo(15);
    agent.awaitIdle();
    assertThat(read("group")).isEqualTo("once\n");
  }

  @Test
  void aJobSubmittedInASlotHasNothingOfThatSlot() {
    String inner = "echo ${TMPDIR##*/} $MEMORY $OMP_NUM_THREADS $(ulimit -m) $(nproc)";
    Result session =
        agent
            .job("-c 1 -m 100M -d 1M", "allot submit -c 2 -m 256M -o outlived -- sh -c \"$INNER\"")
            .env("INNER", inner)
            .as(User.OTHER)
            .run();
    awaitEnd(session.succeeded().out().strip());
    assertThat(read("outlived")).isEqualTo("256 2 262144 2\n");
  }

  @Test
  void jobsSubmittedInsideAreSubJobs() {
    String script =
        "allot submit --inside --array 1-2 -m 128M -o in-%a -- sh -c 'echo $ALLOT_SLOT'"
            + " && until [ -s in-1 ] && [ -s in-2 ]; do sleep 0.1; done";
    Result session = agent.job("-c 2 -m 256M", script).as(User.OTHER).run().succeeded();
    assertThat(session.out()).matches("\\d+ \\d+\n");
    assertThat(read("in-1")).matches("slot1_\\d+_\\d+\\b.*\n");
  }

  @ParameterizedTest
  @CsvSource({
    "setpriv --no-new-privs, no_new_privs, grep NoNewPrivs /proc/self/status",
    "setpriv --bounding-set -net_raw, bounding set, grep CapBnd /proc/self/status",
    "unshare --uts, uts namespace, readlink /proc/self/ns/uts",
  })
  void aConfinedCallersJobStaysConfined(String confine, String cause, String show) {
    String script = "%1$s; allot submit -o confined-%%j -- %1$s".formatted(show);
    Result result = agent.shell(confine + " sh -c '" + script + "'").run().succeeded().said(cause);
    String number = result.lines().get(1);
    awaitEnd(number);
    assertThat(read("confined-" + number)).isEqualTo(result.lines().get(0) + "\n");
  }
}
