package allot.e2e.node;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.e2e.harness.Ad;
import allot.e2e.harness.Command;
import allot.e2e.harness.Connection;
import allot.e2e.harness.Result;
import allot.e2e.harness.Sandbox;
import allot.e2e.harness.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The guest as its administrator and its users see it: only what is installed, and no variables.
 */
final class Node {
  static final Path SOCKET = Path.of("/run/allot/socket");
  static final Path SCOPE = Path.of("/sys/fs/cgroup/system.slice/allot.scope");

  private final Sandbox sandbox;

  Node(Sandbox sandbox) {
    if (!Files.isDirectory(Path.of("/run/guest"))) {
      throw new AssertionError("this installs packages, so it runs only in the guest: junit -d");
    }
    this.sandbox = sandbox;
  }

  Command command(String... words) {
    return sandbox
        .command(words)
        .env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
        .unset("JAVA_HOME")
        .unset("ALLOT_SOCKET");
  }

  /** Runs a script as root, which must succeed. */
  Result root(String script) {
    return command("sh", "-ec", script).run().succeeded();
  }

  /**
   * The guest sees the host's package database, which takes minutes to read and triggers man-db, so
   * it keeps only Java and the owners of shared directories. A container's policy-rc.d goes too.
   */
  void prepareForPackages() {
    root(
        """
        [ ! -d /run/dpkg ] || exit 0
        rm -f /usr/sbin/policy-rc.d
        mkdir -p /run/dpkg/info /run/dpkg/updates /run/dpkg/triggers
        cd /var/lib/dpkg
        cp info/format info/base-files.list info/systemd.list info/libc6*.list info/*jre-headless*.list /run/dpkg/info/
        awk -v RS= -v 'ORS=\\n\\n' '/^Package: (base-files|systemd|libc6|[^ ]*jre-headless)\\n/' status >/run/dpkg/status
        mount --bind /run/dpkg /var/lib/dpkg
        """);
  }

  /** A command in a user's slice, where a login session would be. */
  Command session(User user, String... words) {
    return command("systemd-run", "--quiet", "--scope", "--slice=user-" + user.uid() + ".slice")
        .with(user.prefix().toArray(String[]::new))
        .with(words);
  }

  String unit(String property) {
    return root("systemctl show --value -p " + property + " allot").out().strip();
  }

  List<Ad> query(String what) throws IOException, SyntaxException {
    try (Connection connection = new Connection(SOCKET)) {
      Message question = Message.fromClient("query").add("what", what);
      List<Ad> ads = new ArrayList<>();
      for (String text : connection.send(question.encode()).receive().orElseThrow().all("ad")) {
        ads.add(new Ad(ClassAd.parse(text)));
      }
      return ads;
    }
  }
}
