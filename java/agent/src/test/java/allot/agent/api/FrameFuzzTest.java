package allot.agent.api;

import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.core.InputException;
import allot.core.Text;
import allot.core.submit.Request;
import allot.core.submit.RequestReader;
import com.code_intelligence.jazzer.junit.FuzzTest;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** From a frame's bytes to a request. Runs on its seeds alone unless {@code JAZZER_FUZZ=1}. */
class FrameFuzzTest {
  private static byte[] body(Message message) {
    byte[] frame = message.encode();
    return Arrays.copyOfRange(frame, Message.LENGTH_BYTES, frame.length);
  }

  static Stream<byte[]> seeds() {
    byte[] whole =
        body(
            Message.fromClient("request")
                .add("file", "request_memory = 1G\n+Tag = \"a\"\nqueue\n")
                .add("file_name", "job\033.sub")
                .add("specs", "request_cpus = 2")
                .add("requirements", "Memory >= 1024")
                .addAll("option", List.of("cpus=4", "time=1:30:00", "resource=Port=1", "gpus=1")));
    return Stream.of(
        whole,
        Arrays.copyOf(whole, whole.length - 3),
        body(Message.fromClient("request").add("option", "no\nsuch")),
        body(Message.fromClient("request").add("file", new byte[] {-1, 0}).add("file_name", "\n")),
        new byte[] {-1, -1, -1, -1},
        new byte[0]);
  }

  /** Any bytes give an ad that can be stored, or a refusal that is one safe line. */
  @MethodSource("seeds")
  @FuzzTest(maxDuration = "60s")
  void anyFrame(byte[] bytes) throws SyntaxException {
    try {
      Message message = Message.decode(ByteBuffer.wrap(bytes));
      Request request =
          RequestReader.read(RequestParser.sourcesOf(message), List.of("Port", "GPUs"));
      request.warnings().forEach(FrameFuzzTest::isOneSafeLine);
      assertThat(ClassAd.parse(request.ad().toString()).names()).isEqualTo(request.ad().names());
    } catch (ProtocolException | InputException refusal) {
      isOneSafeLine(refusal.getMessage());
    }
  }

  private static void isOneSafeLine(String message) {
    assertThat(message).isNotBlank().isEqualTo(Text.printable(message));
  }
}
