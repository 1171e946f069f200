package allot.e2e.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Product;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the wrapper settles with no agent: its options, its home and its Java. */
class UsageIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "run --cores 1 true | --cores",
        "run -m | -m needs a value",
        "exec -c 1 | a command is needed",
        "exec --usage true | allot run",
        "run --output log true | needs --detach",
        "run --detach | a command is needed",
        "run --env =x true | NAME=VALUE",
        "run -f absent.sub true | absent.sub: No such file",
        "run -f /dev/zero true | over 1 MiB",
        "run -f a -f b true | only one --file",
      })
  void badUsageExits125(String arguments, String cause) {
    Result result = sandbox.allot(arguments.split(" ")).run().exited(125).said(cause);
    assertThat(result.err()).startsWith("allot: ").hasLineCount(1);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void helpListsEachCommandsOwnOptions() {
    assertThat(sandbox.allot("run", "--help").run().succeeded().out())
        .contains("--memory", "--detach");
    assertThat(sandbox.allot("exec", "-h").run().succeeded().out())
        .contains("--memory")
        .doesNotContain("--detach");
  }

  @Test
  void aMovedTreeWorksThroughALinkAndSilently() {
    Result result =
        sandbox
            .shell("cp -R \"$0\" 'new home' && ln -s 'new home/bin/allot' a && ./a eval 6*7")
            .with(Product.HOME.toString())
            .run();
    assertThat(result.succeeded().out()).isEqualTo("42\n");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void argumentsAreUtf8InAnyLocale() {
    Result result =
        sandbox
            .shell("allot eval \"$(printf 'strcat(\"\\303\\251\", 1)')\"")
            .env("LC_ALL", "C")
            .run();
    assertThat(result.succeeded().out()).contains("é1");
  }

  @Test
  void anOldJavaIsPassedOver() {
    String script =
        "mkdir -p old/bin && cp /bin/false old/bin/java &&"
            + " echo 'JAVA_VERSION=\"1.8.0_402\"' >old/release && JAVA_HOME=$PWD/old allot eval 1";
    assertThat(sandbox.shell(script).run().succeeded().out()).isEqualTo("1\n");
  }

  @ParameterizedTest
  @CsvSource({
    "JAVA_TOOL_OPTIONS, -Dx=y -XX:+UseG1GC",
    "JDK_JAVA_OPTIONS, -XX:+UseParallelGC",
    "_JAVA_OPTIONS, -Xms600m"
  })
  void flagsMeantForOtherJavaProgramsDoNotStopIt(String variable, String flags) {
    Result result = sandbox.allot("eval", "6*7").env(variable, flags).run();
    assertThat(result.succeeded().out()).isEqualTo("42\n");
  }

  @Test
  void theJavaThatBuiltItIsTheLastResort() {
    sandbox.allot("eval", "1").unset("JAVA_HOME").env("PATH", "/nowhere").run().succeeded();
  }

  @Test
  void aCheckoutWithoutItsToolsNamesOneCommandThatInstallsThem() {
    sandbox
        .shell("mkdir bin && cp \"$0\" bin && PATH=/nowhere JAVA_HOME= bin/allot run true")
        .with(Product.SOURCE.resolve("bin/allot").toString())
        .run()
        .exited(125)
        .said("apt-get satisfy ", " maven make gcc libc6-dev");
  }
}
