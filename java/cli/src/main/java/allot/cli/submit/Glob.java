package allot.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.linux.files.FileNames;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Expands {@code *}, {@code ?} and {@code [...]} in a path, as a shell does. */
final class Glob {
  private Glob() {}

  /** The paths that exist, spelt as the pattern spells them and sorted; a directory's ends in /. */
  static List<String> expand(Path base, String pattern) throws IOException {
    List<String> paths = List.of(pattern.startsWith("/") ? "/" : "");
    for (String part : pattern.split("/", -1)) {
      if (!part.isEmpty()) {
        List<String> longer = new ArrayList<>();
        for (String parent : paths) {
          longer.addAll(children(base, parent, part));
        }
        paths = longer;
      }
    }
    return paths.stream()
        .filter(path -> path.endsWith("/") || !pattern.endsWith("/"))
        .sorted()
        .toList();
  }

  private static List<String> children(Path base, String parent, String part) throws IOException {
    Path directory = base.resolve(FileNames.path(parent));
    List<String> names = new ArrayList<>();
    if (part.chars().noneMatch(c -> c == '*' || c == '?' || c == '[')) {
      names.add(part);
    } else if (Files.isDirectory(directory) && Files.isReadable(directory)) {
      // Java matches against a name in which U+FFFD stands for the bytes that are not UTF-8.
      String pattern = new String(FileNames.encode(part), UTF_8);
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory, pattern)) {
        entries.forEach(
            entry -> names.add(FileNames.name(entry.getName(entry.getNameCount() - 1))));
      }
      names.removeIf(name -> name.startsWith(".") && !part.startsWith("."));
    }
    List<String> found = new ArrayList<>();
    for (String name : names) {
      Path file = directory.resolve(FileNames.path(name));
      if (Files.exists(file)) {
        found.add(parent + name + (Files.isDirectory(file) ? "/" : ""));
      }
    }
    return found;
  }
}
