package allot.agent.loop;

import static org.assertj.core.api.Assertions.assertThat;

import allot.linux.event.Poller;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class BatchExecutorTest {
  private static final long DEADLINE_MILLIS = 120_000;

  @Test
  void workThatHangsOrFailsHoldsUpNoOther() throws IOException {
    CountDownLatch othersHandled = new CountDownLatch(4);
    List<String> handled = new ArrayList<>();
    try (Poller poller = Poller.open()) {
      EventLoop loop = new EventLoop(poller, new Clock(() -> 0, () -> 0));
      BatchExecutor batch = new BatchExecutor(loop);
      for (String name : List.of("a", "hangs", "b", "fails", "c", "hangs")) {
        batch.offload(
            () -> {
              if (name.equals("hangs")) {
                othersHandled.await();
              } else if (name.equals("fails")) {
                throw new IOException("failed");
              }
              return name;
            },
            result -> note(result, handled, othersHandled, loop),
            error -> note(error.getMessage(), handled, othersHandled, loop));
      }
      loop.after(DEADLINE_MILLIS, loop::stop);
      loop.run();
    }
    assertThat(handled).hasSize(6).endsWith("hangs", "hangs").contains("a", "b", "c", "failed");
  }

  private static void note(String what, List<String> handled, CountDownLatch left, EventLoop loop) {
    handled.add(what);
    left.countDown();
    if (handled.size() == 6) {
      loop.stop();
    }
  }
}
