package allot.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import allot.cli.Catalog;
import allot.cli.Version;
import allot.e2e.harness.Command;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The tarball, as an ordinary user unpacks it. Maven makes it after its own tests have run. */
@Tag("package")
class TarballIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();

  private static Path home;

  @BeforeAll
  static void unpack() {
    Path copy = SANDBOX.directory().resolve("allot.tar.gz");
    SANDBOX.command("install", "-m", "644", Packages.tarball() + "", copy + "").run().succeeded();
    SANDBOX
        .shell("mkdir 'my tools' && tar -C 'my tools' -xf " + copy)
        .as(User.ORDINARY)
        .run()
        .succeeded();
    home = SANDBOX.work().resolve("my tools/allot-" + Version.NUMBER);
  }

  private static Command asUser(String... words) {
    return SANDBOX.command(words).env("PATH", home + "/bin:/usr/bin:/bin").as(User.ORDINARY);
  }

  @Test
  void throughALinkAJobGetsItsShare() {
    // No test may use the machine's own agent, so where there is one the job gets its own.
    boolean hasAgent = Files.exists(Path.of("/etc/allot")) || Files.exists(Node.SOCKET);
    String script =
        (hasAgent ? "allot agent -- " : "")
            + "allot run -c 1 -m 256M -- sh -c 'nproc; echo $MEMORY; readlink /proc/$PPID/exe'";

    asUser("sh", "-c", "mkdir links && ln -s \"$0/bin/allot\" links/", home + "").run().succeeded();

    Result result =
        asUser("sh", "-c", script)
            .env("PATH", SANDBOX.work() + "/links:/usr/bin:/bin")
            .unset("JAVA_HOME")
            .unset("ALLOT_SOCKET")
            .run()
            .succeeded();

    assertThat(result.lines()).containsExactly("1", "256", home + "/bin/allot");
  }

  /** Elsewhere, since Java 17 archives no class from a path with a space in it. */
  @Test
  void itsClassArchiveCanBeMadeInPlace() {
    String script =
        """
        cp -R "$0" plain && plain/lib/archive-classes &&
          ALLOT_JAVA_OPTIONS=-Xlog:class+load plain/bin/allot eval 1 2>&1 | grep 'cli.Main '
        """;

    Result loaded = asUser("sh", "-c", script, home.toString()).run().succeeded();

    assertThat(loaded.err()).isEmpty();
    assertThat(loaded.out()).contains("source: shared objects file");
  }

  /** This Java, and any other of version 17 or later that the machine has. */
  static Set<Path> javas() throws IOException {
    Set<Path> homes = new TreeSet<>(Set.of(Path.of(System.getProperty("java.home")).toRealPath()));
    Path installed = Path.of("/usr/lib/jvm");
    try (Stream<Path> entries = Files.exists(installed) ? Files.list(installed) : Stream.of()) {
      for (Path entry : entries.toList()) {
        Path release = entry.resolve("release");
        if (Files.exists(release)
            && Machine.read(release).matches("(?s).*JAVA_VERSION=\"(1[7-9]|[2-9]\\d).*")) {
          homes.add(entry.toRealPath());
        }
      }
    }
    return homes;
  }

  @ParameterizedTest
  @MethodSource("javas")
  void noJavaPrintsAWarning(Path java) {
    String script =
        "readlink /proc/$PPID/exe; allot run true && allot status --json && allot doctor";

    Result result =
        asUser("env", "JAVA_HOME=" + java, "allot", "agent", "--", "sh", "-c", script).run();

    assertThat(result.succeeded().lines()).startsWith(java + "/bin/java");
    assertThat(result.err().lines()).isNotEmpty().allMatch(line -> line.startsWith("INFO "));
  }

  @Test
  void everyCommandHasAPageThatRoffAccepts() {
    Path pages = home.resolve("share/man/man1");
    assertThat(Catalog.summaries()).containsKeys("run", "exec", "status", "agent");
    for (String name : Catalog.summaries().keySet()) {
      assertThat(pages.resolve("allot-" + name + ".1")).exists();
    }
    String render = "for page in *.1; do groff -ww -man -Tascii -P-cbou $page; done";

    Result text = SANDBOX.shell(render).in(pages).run().succeeded();

    assertThat(text.err()).isEmpty();
    assertThat(text.out())
        .contains("allot-doctor(1)", "-m, --memory SIZE", "--output FILE", "--dump");
  }

  private static List<String> complete(String... words) {
    String script =
        """
        . "$0"; COMP_WORDS=(allot "$@") COMP_CWORD=$#; _allot
        printf '%s\\n' "${COMPREPLY[@]}" | sort -u | grep .
        """;
    return asUser("bash", "-c", script, home + "/share/bash-completion/completions/allot")
        .with(words)
        .in(home)
        .run()
        .lines();
  }

  @Test
  void completionKnowsCommandsOptionsFilesAndWhereTheJobBegins() {
    assertThat(complete("doc")).containsExactly("doctor");
    assertThat(complete("run", "-c", "4", "--mem")).containsExactly("--memory");
    assertThat(complete("run", "--us")).containsExactly("--usage");
    assertThat(complete("exec", "--us")).isEmpty();
    assertThat(complete("run", "-m", "")).isEmpty();
    assertThat(complete("run", "-r", "Port", "=", "1", "allot-sh")).containsExactly("allot-sh");
    assertThat(complete("run", "ls", "--mem")).isEmpty();
    assertThat(complete("config", "--config", "=", "et")).containsExactly("etc");
    assertThat(complete("submit", "li")).containsExactly("lib");
    assertThat(complete("submit", "--hold", "--", "allot-sh")).containsExactly("allot-sh");
  }

  @Test
  void theNativeCodeIsHardened() {
    for (String file : List.of("bin/allot", "bin/allot-sh", "lib/liballot.so")) {
      String elf = SANDBOX.command("readelf", "-Whld", file).in(home).run().succeeded().out();
      assertThat(elf)
          .as(file)
          .containsPattern("Type: +DYN")
          .containsPattern("GNU_STACK .* RW ")
          .contains("GNU_RELRO", "BIND_NOW")
          .doesNotContain("INTERP", "TEXTREL");
    }
    // A static program has these from the C library in any case, so its own objects are asked.
    for (String files : List.of("native/wrapper/target/*.o", "-D target/allot/lib/liballot.so")) {
      assertThat(SANDBOX.shell("nm -u " + files).in(Product.SOURCE).run().succeeded().out())
          .as(files)
          .contains("__stack_chk_fail")
          .containsPattern("__[a-z]+_chk\\b");
    }
  }
}
