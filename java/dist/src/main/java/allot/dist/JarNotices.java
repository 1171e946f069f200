package allot.dist;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Prints the licence and notice files of every jar below a directory. */
public final class JarNotices {
  private static final Pattern NOTICE =
      Pattern.compile("(?i)META-INF/.*(licen[cs]e|notice|copying)[^/]*(?<!\\.class)");

  private JarNotices() {}

  public static void main(String[] arguments) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(arguments[0]))) {
      for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).sorted().toList()) {
        print(jar);
      }
    }
  }

  private static void print(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (NOTICE.matcher(entry.getName()).matches()) {
          System.out.printf("%n===== %s: %s =====%n%n", jar.getFileName(), entry.getName());
          zip.getInputStream(entry).transferTo(System.out);
        }
      }
    }
    System.out.flush();
  }
}
