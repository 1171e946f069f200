package allot.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.e2e.harness.Agent;
import allot.e2e.harness.Await;
import allot.e2e.harness.Connection;
import allot.e2e.harness.Job;
import allot.e2e.harness.Sandbox;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A client that sends rubbish, or nothing, harms nobody else. */
class BadClientsIT {
  @RegisterExtension static final Sandbox SANDBOX = new Sandbox();
  private static Agent agent;

  @BeforeAll
  static void startAgent() {
    agent = SANDBOX.agent("NUM_CPUS = 2", "MEMORY = 1024").start();
  }

  @AfterEach
  void theWholeMachineCanStillBeGranted() {
    agent.job("--no-wait -c 2 -m 1024", "true").run().succeeded();
  }

  private static byte[] frame(byte[] body) {
    return ByteBuffer.allocate(4 + body.length).putInt(body.length).put(body).array();
  }

  private static void assertRefused(byte[] bytes) throws IOException {
    try (Connection connection = new Connection(agent.socket())) {
      Message answer = connection.send(bytes).receive().orElseThrow();
      assertThat(answer.kind()).isEqualTo("refused");
      assertThat(answer.text("status")).hasValue("125");
      assertThat(answer.text("message").orElseThrow()).isNotBlank();
    }
  }

  @Test
  void framesThatAreNoMessageAreRefused() throws IOException {
    assertRefused("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
    assertRefused(new byte[] {-1, -1, -1, -1});
    assertRefused(frame(new byte[0]));
    Random random = new Random(1);
    for (int i = 0; i < 50; i++) {
      byte[] body = new byte[1 + random.nextInt(300)];
      random.nextBytes(body);
      assertRefused(frame(body));
    }
  }

  @Test
  void messagesThatMakeNoSenseAreRefused() throws IOException {
    assertRefused(Message.fromClient("dance").encode());
    assertRefused(Message.fromClient("query").add("what", "secrets").encode());
    assertRefused(Message.fromClient("query").encode());
    assertRefused(Message.fromClient("set").encode());
    assertRefused(new Message("query").add("what", "slots").encode());
  }

  @Test
  void anotherVersionIsRefusedByName() {
    Message answer = agent.ask(new Message("query").add("version", 99).add("what", "slots"));

    assertThat(answer.kind()).isEqualTo("refused");
    assertThat(answer.text("message").orElseThrow()).contains("version");
  }

  @Test
  void silentAndHalfFinishedClientsBlockNobody() throws IOException {
    byte[] request = Message.fromClient("request").add("token", "t").encode();
    List<Connection> idle = new ArrayList<>();
    try {
      for (int length = 0; length < request.length; length++) {
        idle.add(new Connection(agent.socket()).send(Arrays.copyOf(request, length)));
      }
      agent.job("", "true").run().succeeded();
    } finally {
      for (Connection connection : idle) {
        connection.close();
      }
    }
    assertThat(agent.jobs()).isEmpty();
  }

  @Test
  void aMessageThatComesAByteAtATimeIsAnswered() throws IOException {
    try (Connection connection = new Connection(agent.socket())) {
      for (byte next : Message.fromClient("query").add("what", "slots").encode()) {
        connection.send(new byte[] {next});
        Await.pause(1);
      }
      assertThat(connection.receive().orElseThrow().all("ad")).hasSize(1);
    }
  }

  @Test
  void aFinishWithTheWrongTokenEndsNoJob() {
    Job job = agent.hold();

    agent.ask(
        Message.fromClient("finish").add("job", job.number()).add("token", "x").add("exit", 0));
    assertThat(agent.slot(job.slot()).text("Activity")).isEqualTo("Busy");
    job.release();
  }
}
