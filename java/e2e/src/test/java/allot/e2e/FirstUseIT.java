package allot.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import allot.cli.Version;
import allot.e2e.harness.Await;
import allot.e2e.harness.Command;
import allot.e2e.harness.Product;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.manual.Example;
import allot.e2e.manual.Page;
import allot.e2e.manual.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The README's first command, from a fresh clone of a git URL, through a link and outside it. */
@Tag("slow")
class FirstUseIT {
  private static final List<String> BUILD_VARIABLES =
      List.of("HOME", "MAVEN_OPTS", "MAVEN_ARGS", "JAVA_TOOL_OPTIONS");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void withNoBuildNoConfigurationAndNoAgentAJobGetsItsShare() {
    assumeFalse(
        Files.exists(Path.of("/etc/allot")) || Files.exists(Path.of("/run/allot/socket")),
        "this machine has an agent of its own, which a test must not use");
    Path clone = sandbox.directory().resolve("a fresh clone");
    // A repository of the working tree, so that what is not yet committed is tested too.
    String copy =
        """
        set -e
        git init -q --bare "$HOME/origin"
        origin() { git --git-dir="$HOME/origin" --work-tree=. -c user.name=test -c user.email= "$@"; }
        echo /shared >"$HOME/origin/info/exclude"
        origin add -A
        origin commit -qm sources
        git clone -q "file://$HOME/origin" "$TO"
        mkdir "$LINKS" && ln -s "$TO/bin/allot" "$LINKS/"
        """;
    String links = sandbox.directory() + "/links";
    sandbox
        .shell(copy)
        .in(Product.SOURCE)
        .env("TO", clone + "")
        .env("LINKS", links)
        .run()
        .succeeded();

    Command first =
        sandbox
            .command("env", "allot", "run", "-c", "1", "-m", "256M", "--", "sh", "-c")
            .with("nproc; echo $MEMORY; grep Cpus_allowed_list /proc/self/status")
            .env("PATH", links + ":" + System.getenv("PATH"))
            .unset("ALLOT_SOCKET");
    for (String name : BUILD_VARIABLES) {
      Optional.ofNullable(System.getenv(name)).ifPresent(value -> first.env(name, value));
    }

    Result result = first.start().closeInput().awaitEnd(Await.DEADLINE.multipliedBy(5));
    assertThat(result.succeeded().said("building", "personal").out())
        .matches("1\n256\nCpus_allowed_list:\t\\d+\n");

    assertThat(typeTheManualsCommandsIn(clone).succeeded().lines())
        .containsExactly("1", "256", "allot " + Version.NUMBER, clone + "/target/allot/bin/allot");
  }

  /** Less bin/check, which is what runs this test. */
  private Result typeTheManualsCommandsIn(Path clone) {
    String commands = Page.examples(Setting.CLONE).stream().map(Example::text).collect(joining());
    return sandbox
        .command("bash", "-ec", commands.replaceAll("(?m)^bin/check.*", "") + "command -v allot")
        .unset("ALLOT_SOCKET")
        .in(clone)
        .run();
  }
}
