package allot.linux.cgroup;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A user's lingering, as allot turned it on: logind then treats the user as logged in.
 *
 * @param stamp the time of logind's file for it, which changes if anyone turns it on again
 */
public record Lingering(String name, long stamp) {
  /** Whether logind has something of this user's to clear away. It spares root. */
  public static boolean isNeededBy(int uid) {
    return uid != 0 && new File("/run/user/" + Integer.toUnsignedString(uid)).exists();
  }

  /** Empty if it was on already. */
  public static Optional<Lingering> turnOn(int uid) throws IOException {
    if (loginctl("show-user", uid, "--value", "--property=Linger").equals("yes")) {
      return Optional.empty();
    }
    String name = loginctl("show-user", uid, "--value", "--property=Name");
    loginctl("enable-linger", uid);
    return Optional.of(new Lingering(name, stampOf(name)));
  }

  /** Leaves it on if somebody else has asked for it since. */
  public void turnOff(int uid) throws IOException {
    if (stampOf(name) == stamp) {
      loginctl("disable-linger", uid);
    }
  }

  private static long stampOf(String name) {
    return new File("/var/lib/systemd/linger", name.replace("\\", "\\\\")).lastModified();
  }

  private static String loginctl(String verb, int uid, String... options) throws IOException {
    List<String> command = new ArrayList<>(List.of("loginctl", "--no-ask-password", verb));
    command.add(Integer.toUnsignedString(uid));
    command.addAll(List.of(options));
    return new Systemd(Map.of()).run(command.toArray(new String[0])).strip();
  }
}
