package allot.e2e.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import allot.core.InputException;
import allot.core.pool.Holdings;
import allot.e2e.harness.Await;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A real etcd on free loopback ports, which the test can also read for itself. */
final class Etcd {
  private final int port = freePort();
  private final String peerUrl = "http://127.0.0.1:" + freePort();
  private final List<String> command = new ArrayList<>();
  private final Path data;
  private final Path log;
  private Process process;

  Etcd(Path directory, String scheme, String... options) throws IOException {
    String url = scheme + "://127.0.0.1:" + port;
    data = directory.resolve("etcd");
    log = directory.resolve("etcd.log");
    command.add(program());
    command.add("--data-dir=" + data);
    command.add("--listen-client-urls=" + url);
    command.add("--advertise-client-urls=" + url);
    command.add("--listen-peer-urls=" + peerUrl);
    command.addAll(List.of(options));
  }

  /** The members of one cluster, started. */
  static List<Etcd> cluster(Path directory, int size) throws IOException {
    List<Etcd> members = new ArrayList<>();
    List<String> peers = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      members.add(
          new Etcd(Files.createDirectory(directory.resolve("m" + i)), "http", "--name=m" + i));
      peers.add("m" + i + "=" + members.get(i).peerUrl);
    }
    for (Etcd member : members) {
      member.command.add("--initial-advertise-peer-urls=" + member.peerUrl);
      member.command.add("--initial-cluster=" + String.join(",", peers));
      member.start();
    }
    return members;
  }

  private static String program() throws IOException {
    Process finder =
        new ProcessBuilder(System.getProperty("allot.root") + "/java/etcd/server")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    return new String(finder.getInputStream().readAllBytes(), UTF_8).strip();
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  Path data() {
    return data;
  }

  int port() {
    return port;
  }

  /** Agents retry, so nothing need wait until it serves. */
  Etcd start() throws IOException {
    if (process == null || !process.isAlive()) {
      process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    }
    return this;
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  long pid() {
    return process.pid();
  }

  boolean isLeader() throws IOException {
    JsonNode status = call("maintenance/status", "{}");
    return status.path("leader").equals(status.path("header").path("member_id"));
  }

  /** The value of a key, or nothing. */
  String valueOf(String key) throws IOException {
    String found = read(key).path("kvs").path(0).path("value").asText();
    return new String(Base64.getDecoder().decode(found), UTF_8);
  }

  /** The sum of what a machine is charged on every meter. */
  long chargesOf(String machine) throws IOException, InputException {
    String found = valueOf("/allot/live/holdings/" + machine);
    return found.isEmpty()
        ? 0
        : Holdings.parse(found).charged().values().stream().mapToLong(Long::longValue).sum();
  }

  /** Drops all history, so that no watch can resume where it stopped. */
  void compact() throws IOException {
    call(
        "kv/compaction",
        "{\"revision\": " + read("/").path("header").path("revision").asText() + "}");
  }

  private JsonNode read(String key) throws IOException {
    String encoded = Base64.getEncoder().encodeToString(key.getBytes(UTF_8));
    return call("kv/range", "{\"key\": \"" + encoded + "\"}");
  }

  private JsonNode call(String method, String body) throws IOException {
    URL url = URI.create("http://127.0.0.1:" + port + "/v3/" + method).toURL();
    HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout((int) Await.DEADLINE.toMillis());
    connection.setDoOutput(true);
    connection.getOutputStream().write(body.getBytes(UTF_8));
    try (InputStream in = connection.getInputStream()) {
      return new ObjectMapper().readTree(in);
    }
  }
}
