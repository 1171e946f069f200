package allot.linux.host;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A mounted cgroup hierarchy that this process is in.
 *
 * @param version 1 or 2
 * @param controllers on v2, those that the mount's top offers
 * @param own the directory of this process's cgroup
 */
public record CgroupMount(int version, Path top, List<String> controllers, Path own) {
  private static final Pattern OCTAL_ESCAPE = Pattern.compile("\\\\([0-7]{3})");

  /** Each hierarchy once, from a process's directory in /proc. */
  static List<CgroupMount> of(Path process) {
    List<String> mounts =
        SmallText.read(process.resolve("mountinfo"))
            .orElse("")
            .lines()
            .filter(line -> line.contains(" - cgroup"))
            .toList();
    List<CgroupMount> found = new ArrayList<>();
    for (String line : SmallText.read(process.resolve("cgroup")).orElse("").lines().toList()) {
      String[] membership = line.split(":", 3);
      if (membership.length == 3) {
        mounts.stream()
            .flatMap(mount -> showing(mount, membership[1], membership[2]).stream())
            .findFirst()
            .ifPresent(found::add);
      }
    }
    return found;
  }

  /** The mount on a line of mountinfo, if it is of that hierarchy and includes that cgroup. */
  private static Optional<CgroupMount> showing(String mount, String controllers, String cgroup) {
    String[] place = mount.split(" ", -1);
    String[] fileSystem = mount.substring(mount.indexOf(" - ") + 3).split(" ", -1);
    List<String> named = List.of(controllers.split(",", -1));
    boolean unified = fileSystem[0].equals("cgroup2");
    boolean sameHierarchy =
        unified ? controllers.isEmpty() : List.of(fileSystem[2].split(",", -1)).containsAll(named);
    // A container's mount often shows only its own part of the tree.
    Path shown = Path.of(unescape(place[3]));
    if (!sameHierarchy || !Path.of(cgroup).startsWith(shown)) {
      return Optional.empty();
    }
    Path top = Path.of(unescape(place[4]));
    Path own = top.resolve(shown.relativize(Path.of(cgroup)));
    if (!unified) {
      return Optional.of(new CgroupMount(1, top, named, own));
    }
    String offered = SmallText.read(top.resolve("cgroup.controllers")).orElse("");
    List<String> available = offered.isEmpty() ? List.of() : List.of(offered.split(" ", -1));
    return Optional.of(new CgroupMount(2, top, available, own));
  }

  private static String unescape(String field) {
    return OCTAL_ESCAPE
        .matcher(field)
        .replaceAll(
            code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
  }
}
