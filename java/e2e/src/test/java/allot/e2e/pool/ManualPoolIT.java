package allot.e2e.pool;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Machine;
import allot.e2e.harness.Sandbox;
import allot.e2e.manual.Page;
import allot.e2e.manual.Session;
import allot.e2e.manual.Setting;
import java.io.IOException;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The manual's pool, with its certificates and settings, on loopback and in one directory. */
@Tag("pool")
class ManualPoolIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Etcd etcd;

  @AfterEach
  void stopEtcd() {
    if (etcd != null) {
      etcd.kill();
    }
  }

  @Test
  void theExamplesRun() {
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
}
