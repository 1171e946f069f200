package allot.agent.spawn;

import allot.agent.loop.EventLoop;
import allot.core.Text;
import allot.linux.process.ChildProcess;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;

/** A wrapper that this agent has spawned, and whose end the loop waits for. */
final class Wrapper {
  private static final long RETRY_MILLIS = 1000;

  /** In milliseconds since boot. */
  final long reusableUntil;

  private final EventLoop loop;
  private final ChildProcess process;
  private final String contextId;
  private Consumer<String> ended = why -> {};
  private Optional<EventLoop.Watch> watch = Optional.empty();
  private Optional<EventLoop.Timer> patience = Optional.empty();

  Wrapper(EventLoop loop, ChildProcess process, String contextId, long reusableUntil) {
    this.loop = loop;
    this.process = process;
    this.contextId = contextId;
    this.reusableUntil = reusableUntil;
    watch();
  }

  boolean mayTake(String context, long now) {
    return now < reusableUntil && contextId.equals(context);
  }

  /** Replaces what is told of its end, and of its last words. */
  void whenEnded(Consumer<String> action) {
    ended = action;
  }

  void unlessSentOneIn(long millis, Runnable action) {
    patience = Optional.of(loop.after(millis, action));
  }

  void send(byte[] job) {
    patience.ifPresent(EventLoop.Timer::cancel);
    process.send(job);
  }

  /** It ends when it next looks for a job. */
  void dismiss() {
    process.hangUp();
  }

  private void watch() {
    try {
      watch = Optional.of(loop.watch(process.handle().fd(), this::reap));
    } catch (IOException outOfMemory) {
      loop.after(RETRY_MILLIS, this::watch);
    }
  }

  private void reap() {
    watch.ifPresent(EventLoop.Watch::cancel);
    String lastLine = process.reap().lines().reduce("", (earlier, later) -> later);
    ended.accept(Text.printable(lastLine.replaceFirst("^allot: ", "")));
  }
}
