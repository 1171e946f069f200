package allot.e2e.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("allot");

  @ParameterizedTest
  @EnumSource
  void theProductKeeps(Boundary boundary) {
    boundary.rule.check(PRODUCT);
  }

  @Test
  void everyModuleIsLookedAt() {
    for (String module : List.of("classad", "core", "linux", "agent", "cli", "etcd")) {
      assertThat(PRODUCT.containPackage("allot." + module)).as(module).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anOffenderBreaks(Boundary boundary, @TempDir Path directory) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", directory.toString()));
    for (String source : offender(boundary)) {
      Path file = Files.createTempDirectory(directory, "source").resolve("Offender.java");
      arguments.add(Files.writeString(file, source).toString());
    }
    String[] commandLine = arguments.toArray(String[]::new);
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, commandLine)).isZero();

    JavaClasses offenders = new ClassFileImporter().importPath(directory);

    assertThat(boundary.rule.evaluate(offenders).hasViolation()).isTrue();
  }

  /** A switch, so that a new rule does not compile without its offender. */
  private static List<String> offender(Boundary boundary) {
    return switch (boundary) {
      case CLASSAD_STANDS_ALONE -> List.of(in("classad", "allot.core.Place place;"));
      case CORE_KNOWS_NO_MACHINE -> List.of(in("core", "allot.linux.host.HostProbe probe;"));
      case LINUX_KNOWS_NO_AGENT -> List.of(in("linux", "allot.agent.protocol.Message message;"));
      case AGENT_KNOWS_NO_COMMANDS -> List.of(in("agent", "picocli.CommandLine line;"));
      case ETCD_KNOWS_NO_COMMANDS -> List.of(in("etcd", "allot.cli.Main main;"));
      case COMMANDS_ARE_CLIENTS -> List.of(in("cli", "allot.agent.loop.EventLoop loop;"));
      case DECISIONS_USE_NO_IO -> List.of(in("core", "Object file = new java.io.File(\"x\");"));
      case DECISIONS_USE_NO_CLOCK -> List.of(in("classad", "Object t = java.time.Instant.now();"));
      case DECISIONS_USE_NO_ENVIRONMENT -> List.of(in("core", "Object all = System.getenv();"));
      case DECISIONS_USE_NO_THREADS -> List.of(in("core", "Object thread = new Thread();"));
      case DECISIONS_USE_NO_RANDOM_SOURCE -> List.of(in("core", "double x = Math.random();"));
      case ONLY_LINUX_USES_NATIVE_LIBRARIES -> List.of(in("agent", "com.sun.jna.Pointer pointer;"));
      case ONLY_LINUX_DECLARES_NATIVE_METHODS -> List.of(in("agent", "native void call();"));
      case ONLY_THE_ENGINE_WRITES_JOBS_AND_ALLOCATIONS ->
          List.of(
              in(
                  "agent.monitor",
                  "Object t = allot.core.lifecycle.Lifecycle.next(null, null, null);"));
      case THE_ENGINE_KNOWS_NONE_OF_ITS_CALLERS ->
          List.of(in("agent.engine", "allot.agent.api.Router router;"));
      case NO_PACKAGE_CYCLES ->
          List.of(
              in("core.hen", "allot.core.egg.Offender egg;"),
              in("core.egg", "allot.core.hen.Offender hen;"));
    };
  }

  private static String in(String subpackage, String member) {
    return "package allot." + subpackage + "; public class Offender { " + member + " }";
  }
}
