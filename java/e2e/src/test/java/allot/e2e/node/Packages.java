package allot.e2e.node;

import allot.cli.Version;
import allot.e2e.harness.Product;
import java.io.File;
import java.nio.file.Path;

/** What {@code mvn package} leaves in {@code target}. */
final class Packages {
  private Packages() {}

  static Path deb() {
    return built("allot_" + Version.NUMBER, ".deb");
  }

  static Path rpm() {
    return built("allot-" + Version.NUMBER, ".rpm");
  }

  static Path tarball() {
    return built("allot-" + Version.NUMBER, ".tar.gz");
  }

  private static Path built(String prefix, String suffix) {
    File[] found =
        Product.SOURCE
            .resolve("target")
            .toFile()
            .listFiles((directory, name) -> name.startsWith(prefix) && name.endsWith(suffix));
    if (found == null || found.length != 1) {
      throw new AssertionError("no single target/*" + suffix + "; run: mvn -DskipTests package");
    }
    return found[0].toPath();
  }
}
