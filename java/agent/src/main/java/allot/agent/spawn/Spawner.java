package allot.agent.spawn;

import allot.agent.loop.EventLoop;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.core.InputException;
import allot.linux.enforce.Enforcer;
import allot.linux.process.ChildProcess;
import allot.linux.process.Installation;
import allot.linux.process.Self;
import allot.linux.sys.Descriptor;
import allot.linux.user.Account;
import allot.linux.user.Users;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Starts the wrappers of submitted jobs. A new one costs more than a short job does, so one that
 * has just seen a job to its end takes the next. {@code native/wrapper/spawned.c} is the other
 * side.
 */
public final class Spawner implements Closeable {
  /** A message this long fits an empty socket, so sending it cannot block the loop. */
  public static final int SHORT_BYTES = 16 << 10;

  /** A wrapper takes further jobs for this long after its user's account was looked up. */
  private static final long REUSE_MILLIS = 1000;

  private static final long IDLE_MILLIS = 200;

  /** Looks an account up afresh, and answers on the loop: with none if that cannot be told. */
  public interface AccountLookup {
    void refresh(int uid, Consumer<Optional<Account>> then);
  }

  /**
   * What a new wrapper is told.
   *
   * @param contextId equal for equal contexts
   */
  public record Launch(String contextId, SubmitterContext context, SpawnRequest request) {}

  private record Spawned(String contextId, ChildProcess process) {}

  private final EventLoop loop;
  private final Enforcer enforcer;
  private final Path socket;
  private final AccountLookup accounts;
  private final Descriptor program;

  /** A launch can take many megabytes, and a whole array may start at once. */
  private final SerialExecutor starts;

  /** The tokens of the attempts whose wrappers are being started, and of those that have one. */
  private final Set<String> starting = new HashSet<>();

  private final Map<String, Wrapper> busy = new HashMap<>();

  private final List<Wrapper> idle = new ArrayList<>();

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
      String token,
      int uid,
      EventLoop.Work<Launch> reader,
      Consumer<String> ended,
      Consumer<Exception> failed) {
    long reusableUntil = loop.clock().bootMillis() + REUSE_MILLIS;
    starting.add(token);
    Consumer<Optional<Account>> start =
        account ->
            starts.offload(
                () -> spawn(reader.run(), account),
                spawned -> {
                  Wrapper wrapper =
                      new Wrapper(loop, spawned.process(), spawned.contextId(), reusableUntil);
                  assign(wrapper, token, ended);
                  if (!starting.remove(token)) { // the attempt ended while its wrapper was started
                    release(token, false);
                  }
                },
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

  public boolean hasIdleWrappers() {
    return !idle.isEmpty();
  }

  /**
   * Gives the job to an idle wrapper of this context, and returns whether there was one.
   *
   * @param ended as for {@link #run}. The wrapper may have been on its way out.
   */
  public boolean handOver(String contextId, SpawnRequest request, Consumer<String> ended) {
    long now = loop.clock().bootMillis();
    Optional<Wrapper> found =
        idle.stream().filter(wrapper -> wrapper.mayTake(contextId, now)).findFirst();
    byte[] frame = request.addTo(new Message("next")).encode();
    if (found.isEmpty() || frame.length > SHORT_BYTES) {
      return false;
    }
    idle.remove(found.get());
    assign(found.get(), request.token(), ended);
    found.get().send(frame);
    return true;
  }

  private void assign(Wrapper wrapper, String token, Consumer<String> ended) {
    busy.put(token, wrapper);
    wrapper.whenEnded(
        why -> {
          busy.remove(token);
          ended.accept(why);
        });
  }

  /** The attempt is over. Its wrapper waits a moment for another, if it may be wanted. */
  public void release(String token, boolean wanted) {
    starting.remove(token);
    Wrapper wrapper = busy.remove(token);
    if (wrapper == null) {
      return;
    }
    wrapper.whenEnded(why -> idle.remove(wrapper));
    long left = wrapper.reusableUntil - loop.clock().bootMillis();
    if (wanted && left > 0) {
      idle.add(wrapper);
      wrapper.unlessSentOneIn(Math.min(left, IDLE_MILLIS), () -> dismiss(wrapper));
    } else {
      dismiss(wrapper);
    }
  }

  private void dismiss(Wrapper wrapper) {
    idle.remove(wrapper);
    wrapper.dismiss();
  }

  /** Lets the idle wrappers leave their cgroup, so that it can be removed. */
  @Override
  public void close() {
    List.copyOf(idle).forEach(this::dismiss);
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

  private Spawned spawn(Launch launch, Optional<Account> account)
      throws IOException, InputException {
    SubmitterContext context =
        account.isEmpty() ? launch.context() : current(launch.context(), account.get());
    Message instructions = new Message("spawn").add("socket", socket.toString());
    enforcer.wrapperCgroup().ifPresent(cgroup -> instructions.add("cgroup", cgroup));
    byte[] frame = launch.request().addTo(context.addTo(instructions)).encode();
    ChildProcess wrapper = ChildProcess.spawn(program, "allot", "--run-submitted-job");
    wrapper.send(frame);
    return new Spawned(launch.contextId(), wrapper);
  }
}
