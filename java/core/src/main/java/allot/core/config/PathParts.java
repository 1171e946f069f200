package allot.core.config;

import java.util.Locale;

/** {@code $F<options>()}: parts of a file's name. */
final class PathParts {
  private PathParts() {}

  static boolean areOptions(String letters) {
    return letters.toLowerCase(Locale.ROOT).chars().allMatch(c -> "fpdnxbqauw".indexOf(c) >= 0);
  }

  static String select(String quotedPath, String letters, String directory) {
    String options = letters.toLowerCase(Locale.ROOT);
    boolean quoted =
        quotedPath.length() > 1 && quotedPath.startsWith("\"") && quotedPath.endsWith("\"");
    String path = quoted ? quotedPath.substring(1, quotedPath.length() - 1) : quotedPath;
    if (options.contains("f") && !path.startsWith("/") && !directory.isEmpty()) {
      path = directory + "/" + path;
    }
    String result = parts(options.contains("u") ? path.replace('\\', '/') : path, options);
    if (options.contains("w")) {
      result = result.replace('/', '\\');
    }
    String quote = !options.contains("q") ? "" : options.contains("a") ? "'" : "\"";
    return quote + result + quote;
  }

  private static String parts(String path, String options) {
    int nameStart = path.lastIndexOf('/') + 1;
    int dot = path.lastIndexOf('.');
    int nameEnd = dot > nameStart ? dot : path.length();
    int levels = options.length() - options.replace("d", "").length();
    boolean directory = levels > 0 || options.contains("p");
    boolean name = options.contains("n");
    boolean extension = options.contains("x");
    boolean bare = options.contains("b");
    if (!directory && !name && !extension) {
      return path;
    }
    int start = nameStart;
    if (directory) {
      start = levels == 0 ? 0 : nameStart;
      for (int i = 0; i < levels; i++) {
        start = path.lastIndexOf('/', start - 2) + 1;
      }
    } else if (!name) {
      start = bare ? Math.min(nameEnd + 1, path.length()) : nameEnd;
    }
    int end = extension ? path.length() : name ? nameEnd : bare ? nameStart - 1 : nameStart;
    return path.substring(start, Math.max(start, end));
  }
}
