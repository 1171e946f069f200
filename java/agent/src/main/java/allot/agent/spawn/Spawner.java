package allot.agent.spawn;

import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.core.Text;
import allot.linux.enforce.Enforcer;
import allot.linux.process.ChildProcess;
import allot.linux.process.Installation;
import allot.linux.process.Self;
import allot.linux.sys.Descriptor;
import allot.linux.user.Account;
import allot.linux.user.Users;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** Starts the wrappers of submitted jobs. {@code native/wrapper/spawned.c} is the other side. */
public final class Spawner {
  private static final long RETRY_MILLIS = 1000;

  /** Looks an account up afresh, and answers on the loop: with none if that cannot be told. */
  public interface AccountLookup {
    void refresh(int uid, Consumer<Optional<Account>> then);
  }

  /** What one wrapper is told. */
  public record Launch(SubmitterContext context, SpawnRequest request) {}

  private final EventLoop loop;
  private final Enforcer enforcer;
  private final Path socket;
  private final AccountLookup accounts;
  private final Descriptor program;

  /** A launch can take many megabytes, and a whole array may start at once. */
  private final SerialExecutor starts;

  public Spawner(EventLoop loop, Enforcer enforcer, Path socket, AccountLookup accounts)
      throws IOException {
    this.loop = loop;
    this.enforcer = enforcer;
    this.socket = socket;
    this.accounts = accounts;
    this.starts = new SerialExecutor(loop);
    this.program = Installation.holdWrapper();
  }

  /**
   * Starts a wrapper. One of the callbacks runs, on the loop, and not before this returns.
   *
   * @param reader runs on a worker
   * @param ended when the wrapper has ended, or may not be started. Its text says why, and means
   *     something only if the job never had its {@code go}
   * @param failed if the machine could not start it just now
   */
  public void run(
      int uid, EventLoop.Work<Launch> reader, Consumer<String> ended, Consumer<Exception> failed) {
    Consumer<Optional<Account>> start =
        account ->
            starts.offload(
                () -> spawn(reader.run(), account),
                wrapper -> new Reaper(wrapper, ended).watch(),
                error -> {
                  if (error instanceof InputException) {
                    ended.accept(String.valueOf(error.getMessage()));
                  } else {
                    failed.accept(error);
                  }
                });
    if (Self.uid() == 0) {
      accounts.refresh(uid, start);
    } else {
      start.accept(Optional.empty());
    }
  }

  /** The context, less what its user has lost since. */
  private static SubmitterContext current(SubmitterContext context, Account now)
      throws IOException, InputException {
    Account then = context.account();
    if (!now.name().equals(then.name())) {
      boolean gone = now.name().equals(Account.nameless(now.uid()).name());
      throw new InputException(
          gone
              ? "the account " + then.name() + " no longer exists"
              : "the uid of its submitter " + then.name() + " now belongs to " + now.name());
    }
    // A login may hold groups that no database lists, so those go only with a listed one.
    return now.groups().containsAll(then.groups())
        ? context
        : context.limitedTo(Users.groupIds(now.name(), now.gid()), now.gid());
  }

  private ChildProcess spawn(Launch launch, Optional<Account> account)
      throws IOException, InputException {
    SubmitterContext context =
        account.isEmpty() ? launch.context() : current(launch.context(), account.get());
    Message instructions = new Message("spawn").add("socket", socket.toString());
    enforcer.wrapperCgroup().ifPresent(cgroup -> instructions.add("cgroup", cgroup));
    byte[] frame = launch.request().addTo(context.addTo(instructions)).encode();
    ChildProcess wrapper = ChildProcess.spawn(program, "allot", "--run-submitted-job");
    wrapper.send(frame);
    return wrapper;
  }

  /** Waits on the loop for one wrapper's end. */
  private final class Reaper {
    private final ChildProcess wrapper;
    private final Consumer<String> ended;
    private Optional<EventLoop.Watch> watch = Optional.empty();

    Reaper(ChildProcess wrapper, Consumer<String> ended) {
      this.wrapper = wrapper;
      this.ended = ended;
    }

    void watch() {
      try {
        watch = Optional.of(loop.watch(wrapper.handle().fd(), this::reap));
      } catch (IOException outOfMemory) {
        loop.after(RETRY_MILLIS, this::watch);
      }
    }

    private void reap() {
      watch.ifPresent(EventLoop.Watch::cancel);
      String lastLine = wrapper.reap().lines().reduce("", (earlier, later) -> later);
      ended.accept(Text.printable(lastLine.replaceFirst("^allot: ", "")));
    }
  }
}
