package allot.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.agent.protocol.Message;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgentClientTest {
  @TempDir Path directory;

  private Path socket() {
    return directory.resolve("socket");
  }

  private Message ask(Duration patience) throws IOException {
    return new AgentClient(new AgentAddress(socket(), AgentAddress.Kind.NAMED), patience)
        .askOrStart(Message.fromClient("reload"));
  }

  private Message answeredWith(byte[] answer) throws IOException {
    try (FakeAgent agent = new FakeAgent(socket(), question -> answer)) {
      Message got = ask(Duration.ofMinutes(1));
      assertThat(agent.received().get(0).text("version")).hasValue("1");
      return got;
    }
  }

  private ServerSocketChannel listenAndNeverAccept() throws IOException {
    return ServerSocketChannel.open(StandardProtocolFamily.UNIX)
        .bind(UnixDomainSocketAddress.of(socket()));
  }

  @Test
  void readsAnAnswerLargerThanTheSocketsBuffer() throws IOException {
    String line = "é".repeat(1 << 20);
    assertThat(answeredWith(new Message("ok").add("line", line).encode()).text("line"))
        .hasValue(line);
  }

  @Test
  void aRefusalKeepsItsStatus() {
    assertThatThrownBy(() -> answeredWith(Message.refusal(75, "not now").encode()))
        .isInstanceOfSatisfying(
            RefusedException.class, refusal -> assertThat(refusal.exitStatus()).isEqualTo(75))
        .hasMessage("not now");
  }

  @Test
  void namesASocketThatIsNotThere() {
    assertThatThrownBy(() -> ask(Duration.ofMinutes(1)))
        .isInstanceOf(NoAgentException.class)
        .hasMessageContainingAll(socket().toString(), "ALLOT_SOCKET", "allot agent");
  }

  @Test
  void aDeadAgentsSocketIsNoAgent() throws IOException {
    listenAndNeverAccept().close();
    assertThatThrownBy(() -> ask(Duration.ofMinutes(1))).isInstanceOf(NoAgentException.class);
  }

  @Test
  void givesUpOnAnAgentThatHangs() throws IOException {
    ServerSocketChannel hung = listenAndNeverAccept();
    try (hung) {
      assertThatThrownBy(() -> ask(Duration.ofMillis(100)))
          .hasMessageContaining("has not answered");
    }
  }

  @Test
  void saysWhenTheAgentHangsUp() {
    assertThatThrownBy(() -> answeredWith(new byte[] {0, 0, 0, 9, 0}))
        .hasMessageContainingAll(socket().toString(), "closed the connection");
  }

  @Test
  void saysWhenSomethingElseAnswers() {
    assertThatThrownBy(() -> answeredWith("HTTP/1.1 400 Bad Request".getBytes(UTF_8)))
        .hasMessageContaining("not a frame of allot's protocol");
  }
}
