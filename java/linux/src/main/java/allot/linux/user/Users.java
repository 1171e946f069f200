package allot.linux.user;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Looks users up through NSS. That may wait on a directory server: keep it off the event loop. */
public final class Users implements NameService {
  private static final int ERANGE = -34;
  private static final int LARGEST_ENTRY = 1 << 24;
  private static final String DIRECTORY_SOURCE =
      "\\s*passwd:[^#]*\\b(sss|ldap|winbind|nis|nisplus)\\b.*";

  @Override
  public Optional<Account> account(int uid) throws IOException {
    return accountOf(user("", uid));
  }

  @Override
  public Optional<Account> account(String user) throws IOException {
    return user.isEmpty() ? Optional.empty() : accountOf(user(user, 0));
  }

  @Override
  public Optional<String> canonical(String name) throws IOException {
    return name.startsWith("@")
        ? group(name.substring(1), 0).stream().findFirst().map(found -> "@" + found)
        : user(name, 0).stream().findFirst();
  }

  @Override
  public List<String> members(String group) throws IOException {
    return group(group, 0).stream().skip(1).toList();
  }

  @Override
  public boolean isLocal(String name) throws IOException {
    boolean group = name.startsWith("@");
    String start = name.substring(group ? 1 : 0) + ":";
    return lines(group ? "/etc/group" : "/etc/passwd").anyMatch(line -> line.startsWith(start));
  }

  @Override
  public boolean usesDirectory() throws IOException {
    return lines("/etc/nsswitch.conf").anyMatch(line -> line.matches(DIRECTORY_SOURCE));
  }

  /** The name that {@link #account} gives the user with this name or uid, if there is one. */
  public static Optional<String> loginOf(String user) throws IOException {
    Users users = new Users();
    Optional<Integer> uid =
        user.matches("[0-9]{1,10}") && Long.parseLong(user) < 1L << 32
            ? Optional.of(Integer.parseUnsignedInt(user))
            : users.account(user).map(Account::uid);
    return uid.isEmpty()
        ? Optional.empty()
        : Optional.of(users.account(uid.get()).orElse(Account.nameless(uid.get())).name());
  }

  private static Stream<String> lines(String file) throws IOException {
    Path path = Path.of(file);
    return Files.exists(path) ? new String(Files.readAllBytes(path), UTF_8).lines() : Stream.of();
  }

  private static Optional<Account> accountOf(List<String> entry) throws IOException {
    if (entry.isEmpty()) {
      return Optional.empty();
    }
    String name = entry.get(0);
    int gid = Integer.parseUnsignedInt(entry.get(2));
    Set<String> groups = new HashSet<>();
    for (int id : groupIds(name, gid)) {
      groups.add(group("", id).stream().findFirst().orElse(Integer.toUnsignedString(id)));
    }
    return Optional.of(new Account(Integer.parseUnsignedInt(entry.get(1)), gid, name, groups));
  }

  private static List<String> user(String name, int uid) throws IOException {
    return entry(
        lines -> Native.userEntry(Native.bytes(name), uid, lines),
        name.isEmpty() ? "uid " + Integer.toUnsignedString(uid) : name);
  }

  private static List<String> group(String name, int gid) throws IOException {
    return entry(
        lines -> Native.groupEntry(Native.bytes(name), gid, lines),
        name.isEmpty() ? "gid " + Integer.toUnsignedString(gid) : "@" + name);
  }

  private static List<String> entry(ToIntFunction<byte[]> call, String what) throws IOException {
    for (int size = 4096; ; size *= 8) {
      byte[] lines = new byte[size];
      int length = call.applyAsInt(lines);
      // SSSD gives ENOENT for every unknown uid on a machine where it has never been set up.
      if (length == Errno.ENOENT || length == Errno.ESRCH) {
        return List.of();
      }
      if (length != ERANGE || size >= LARGEST_ENTRY) {
        return new String(lines, 0, Errno.check(length, "look up", what), UTF_8).lines().toList();
      }
    }
  }

  /** The groups that the name service gives a user whose primary group is this one. */
  public static List<Integer> groupIds(String user, int gid) throws IOException {
    int[] ids;
    int count = 64;
    do {
      ids = new int[count];
      count =
          Errno.check(Native.groupList(Native.bytes(user), gid, ids), "find the groups of", user);
    } while (count > ids.length);
    return Arrays.stream(ids, 0, count).boxed().toList();
  }
}
