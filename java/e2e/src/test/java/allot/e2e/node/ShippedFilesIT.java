package allot.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Machine;
import allot.e2e.harness.Product;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the built tree's files ask of those who pass them on, and of the machines that run them. */
class ShippedFilesIT {
  private static final int OLDEST_GLIBC_MINOR = 34;

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private static List<Path> files() throws IOException {
    try (Stream<Path> files = Files.walk(Product.HOME)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(found -> found.group(1)).toList();
  }

  private static boolean covers(String glob, Path file) {
    return FileSystems.getDefault().getPathMatcher("glob:" + glob).matches(file.getFileName());
  }

  @Test
  void everyLibraryHasANoticeAndEveryNoticeALibrary() throws IOException {
    String page = Machine.read(Product.SOURCE.resolve("licenses/README.md"));
    String firstCells = String.join(" ", matches("(?m)^\\| (`.*?) \\|.+\\|.+\\|.+\\|$", page));
    List<String> globs = matches("`([^`]+)`", firstCells);
    List<Path> libraries =
        files().stream()
            .filter(file -> covers("*.{jar,so}", file) && !covers("{,lib}allot*", file))
            .toList();

    assertThat(libraries)
        .isNotEmpty()
        .allMatch(
            file -> globs.stream().anyMatch(glob -> covers(glob, file)),
            "has a row in licenses/README.md");
    assertThat(globs)
        .allMatch(glob -> libraries.stream().anyMatch(file -> covers(glob, file)), "is shipped");
  }

  /** A version without a number, such as GLIBC_ABI_DT_RELR, is newer too. */
  @Test
  void noNativeFileNeedsANewerGlibcThanRhel9Has() throws IOException {
    List<Path> natives = nativeFiles();
    assertThat(natives).contains(Product.ALLOT, Product.HOME.resolve("lib/liballot.so"));
    List<String> seen = new ArrayList<>();
    for (Path file : natives) {
      String elf = sandbox.command("readelf", "-WdV", file.toString()).run().succeeded().out();
      List<String> versions = matches("Name: GLIBC_(\\S+)", elf);
      assertThat(versions)
          .as("the glibc versions that %s needs", file)
          .allMatch(
              version ->
                  version.startsWith("2.")
                      && Integer.parseInt(version.split("\\.")[1]) <= OLDEST_GLIBC_MINOR);
      assertThat(matches("Shared library: \\[(.*)]", elf))
          .as("the libraries that %s needs", file)
          .allMatch(name -> name.matches("(lib(c|m|dl|rt|pthread)|ld-linux.*)\\.so\\.\\d"));
      seen.addAll(versions);
    }
    assertThat(seen).isNotEmpty();
  }

  private static List<Path> nativeFiles() throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path file : files()) {
      try (InputStream in = Files.newInputStream(file)) {
        if (Arrays.equals(in.readNBytes(4), new byte[] {0x7f, 'E', 'L', 'F'})) {
          found.add(file);
        }
      }
    }
    return found;
  }
}
