package allot.agent.startup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LogStreamTest {
  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aReaderThatStopsCostsOnlyLines() throws Exception {
    Semaphore blocked = new Semaphore(0);
    Semaphore reading = new Semaphore(0);
    ByteArrayOutputStream read =
        new ByteArrayOutputStream() {
          @Override
          public void write(byte[] bytes, int offset, int length) {
            blocked.release();
            reading.acquireUninterruptibly();
            super.write(bytes, offset, length);
          }
        };
    try (LogStream log = new LogStream(new PrintStream(read))) {
      log.write("first\n".getBytes(UTF_8));
      blocked.acquire();
      log.write("x".repeat(LogStream.MAX_PENDING_BYTES).getBytes(UTF_8));
      log.write("lost\n".getBytes(UTF_8));
      reading.release(2);
    }
    assertThat(read.toString(UTF_8).replace("x", ""))
        .isEqualTo("first\n\nWARN 5 bytes of this log were dropped while nobody read it\n");
  }
}
