package allot.e2e.gpus;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.FakeGpus;
import allot.e2e.harness.Product;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The agent runs from private copies of Java and of allot, which are then replaced. */
class UpgradeUnderAgentIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private void shell(String script) {
    sandbox.shell(script).in(sandbox.directory()).run().succeeded();
  }

  private static void awaitProbe(Agent agent, FakeGpus gpus, int failing) {
    gpus.tell("card" + (failing - 1), "").tell("card" + failing, "fail");
    Await.value(
        "one card to be offline",
        () -> Cards.offline(agent),
        offline -> offline.keySet().equals(Set.of(FakeGpus.id(failing))));
  }

  private static String fetch(URI uri) throws IOException {
    try (InputStream page = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(page.readAllBytes(), StandardCharsets.UTF_8);
    } catch (ConnectException notYet) {
      return "";
    }
  }

  @Test
  void cardsScriptsAndMetricsOutlastBoth() throws IOException {
    // Debian's Java has links into /etc, of which some lead nowhere.
    shell(
        "mkdir jdk && (cd %s && tar ch --ignore-failed-read --exclude=src.zip bin conf lib release)"
                .formatted(System.getProperty("java.home"))
            + " | tar x -C jdk && cp -R %s allot".formatted(Product.HOME));
    Path top = sandbox.directory();
    FakeGpus gpus = new FakeGpus(sandbox).withoutMig();
    Agent agent = gpus.agent("GPU_PROBE_INTERVAL = 1");
    agent
        .startedWith(
            command ->
                sandbox
                    .command(top + "/allot/bin/allot", "agent", "--config", "" + agent.configFile())
                    .with("--socket", "" + agent.socket(), "--state", "" + agent.state())
                    .env("JAVA_HOME", top + "/jdk"))
        .start();

    shell("for f in jdk/lib/jspawnhelper allot/lib/allot-linux-*; do rm $f; : >$f; done");
    awaitProbe(agent, gpus, 1);

    shell("rm -r jdk allot");
    awaitProbe(agent, gpus, 2);
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    agent.configure(
        gpus.knob(),
        "METRICS_ADDRESS = 127.0.0.1:" + port,
        "STARTD_CRON_JOBLIST = mark",
        "STARTD_CRON_mark_PERIOD = 60",
        "STARTD_CRON_mark_EXECUTABLE = " + sandbox.script("mark", "touch " + top + "/ran"));
    assertThat(agent.ask(Message.fromClient("reload")).kind()).isEqualTo("ok");
    Await.until("the script to run", () -> Files.exists(top.resolve("ran")));
    agent.job("-g 1", "true").run().succeeded();
    URI metrics = URI.create("http://127.0.0.1:" + port + "/metrics");
    Await.value("the metrics", () -> fetch(metrics), page -> page.contains("allot_"));
    agent.allot("history").run().succeeded();
  }
}
