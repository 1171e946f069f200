package allot.e2e.pool;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Sandbox;
import allot.e2e.manual.Page;
import allot.e2e.manual.Session;
import allot.e2e.manual.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An etcd that insists on client certificates. */
@Tag("pool")
class PoolTlsIT {
  private static final String CERTIFICATES =
      """
      set -e
      new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'
      $new -subj /CN=ca -keyout ca.key -out ca.crt
      $new -subj /CN=stranger -keyout stranger.key -out stranger.crt
      for name in etcd node; do
        $new -subj /CN=$name -keyout $name.key -out $name.crt -CA ca.crt -CAkey ca.key \\
          -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1
      done
      """;

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private Etcd etcd;

  @AfterEach
  void stopEtcd() {
    if (etcd != null) {
      etcd.kill();
    }
  }

  private Path file(String name) {
    return sandbox.work().resolve(name);
  }

  private void install(String from, String to) throws IOException {
    Files.copy(file(from), file(to), StandardCopyOption.REPLACE_EXISTING);
  }

  @Test
  void onlyAnAgentWithTheRightCertificateJoins() throws IOException {
    sandbox.shell(CERTIFICATES).run().succeeded();
    etcd =
        new Etcd(
                sandbox.directory(),
                "https",
                "--client-cert-auth",
                "--trusted-ca-file=" + file("ca.crt"),
                "--cert-file=" + file("etcd.crt"),
                "--key-file=" + file("etcd.key"))
            .start();
    Agent plain = sandbox.agent("POOL_ETCD = 127.0.0.1:" + etcd.port()).start();
    Await.until("a hint at TLS", () -> plain.log().contains("if it uses TLS"));
    plain.kill();

    install("stranger.crt", "own.crt");
    install("stranger.key", "own.key");
    Agent agent =
        sandbox
            .agent(
                "POOL_ETCD = https://127.0.0.1:" + etcd.port(),
                "POOL_ETCD_CA_FILE = " + file("ca.crt"),
                "POOL_ETCD_CERT_FILE = " + file("own.crt"),
                "POOL_ETCD_KEY_FILE = " + file("own.key"),
                "SOLVER_LIMIT = 1")
            .start();

    Await.until("etcd to refuse", () -> agent.log().contains("against etcd's certificates"));
    agent.job("--no-wait -a concurrency_limits=solver", "true").run().exited(75);

    install("node.crt", "own.crt");
    install("node.key", "own.key");
    agent.job("-a concurrency_limits=solver", "true").run().succeeded();
    assertThat(Files.readString(Path.of("/proc/" + agent.self().number("Pid") + "/maps")))
        .as("no native code is unpacked")
        .doesNotContainPattern("netty\\S*\\.so");
  }

  /** With the manual's certificates and settings, but on loopback and in one directory. */
  @Test
  void theManualsPoolStarts() {
    Agent agent = sandbox.agent();
    new Session(
            agent.shell("exec bash"),
            knobs -> {
              startEtcd();
              agent.configure("NUM_CPUS = 8", knobs.replace(":2379", ":" + etcd.port())).start();
            })
        .localized(
            text ->
                text.replaceAll("/etc/(allot|etcd|default)/", sandbox.work() + "/")
                    .replace("DNS:head", "IP:127.0.0.1")
                    .replace("//head:", "//127.0.0.1:"))
        .play(Page.examples(Setting.POOL));
  }

  /** Each variable of etcd's is also an option. The addresses are left to {@link Etcd}. */
  private void startEtcd() {
    String[] options =
        Machine.read(sandbox.work().resolve("etcd"))
            .lines()
            .filter(line -> !line.contains("_URLS="))
            .map(line -> line.substring("ETCD_".length()).split("=", 2))
            .map(pair -> "--" + pair[0].toLowerCase(Locale.ROOT).replace('_', '-') + "=" + pair[1])
            .toArray(String[]::new);
    try {
      etcd = new Etcd(sandbox.directory(), "https", options).start();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void anAgentOutsideAPoolOpensNoneOfItsLibraries() {
    Agent agent = sandbox.agent("SOLVER_LIMIT = 1").start();
    agent.job("-a concurrency_limits=solver", "true").run().succeeded();

    assertThat(sandbox.shell("ls -l /proc/" + agent.self().number("Pid") + "/fd").run().out())
        .contains("socket:")
        .doesNotContain("lib/pool");
    agent.allot("status", "--pool").run().exited(125).said("POOL_ETCD");
  }
}
