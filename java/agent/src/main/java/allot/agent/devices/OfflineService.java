package allot.agent.devices;

import allot.agent.config.LiveConfig;
import allot.agent.engine.Engine;
import allot.agent.loop.Errors;
import allot.agent.loop.SerialExecutor;
import allot.agent.protocol.Message;
import allot.agent.state.StoredOffline;
import allot.core.InputException;
import allot.core.Text;
import allot.core.gpu.Cards;
import allot.core.job.JobAds;
import allot.core.machine.CardNames;
import allot.core.machine.CustomResource;
import allot.core.machine.Layout;
import allot.core.machine.OfflineList;
import allot.core.machine.OfflineList.Cause;
import allot.core.machine.OfflineList.Entry;
import allot.core.machine.OfflineList.Target;
import allot.core.resource.Share;
import allot.core.slot.Claim;
import allot.linux.user.Account;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the list of what is offline, and carries out {@code allot offline} and {@code online}. */
public final class OfflineService {
  private static final Logger LOG = LoggerFactory.getLogger(OfflineService.class);
  private static final int MAX_REASON = 200;

  private final Engine jobs;
  private final LiveConfig liveConfig;
  private final StoredOffline store;
  private final SerialExecutor writes;

  public OfflineService(Engine jobs, LiveConfig liveConfig, StoredOffline store) {
    this.jobs = jobs;
    this.liveConfig = liveConfig;
    this.store = store;
    this.writes = new SerialExecutor(jobs.loop());
    jobs.services().health().notes().addSource(this::notes);
  }

  private List<String> notes() {
    return liveConfig.offline().entries().stream()
        .filter(entry -> entry.cause() == Cause.ADMINISTRATOR)
        .map(
            entry ->
                "%1$s is offline: %2$s; `allot online %1$s` ends that"
                    .formatted(entry.target(), entry.reason()))
        .toList();
  }

  /** Applies what the agent has found out itself. */
  void change(UnaryOperator<OfflineList> change) {
    OfflineList before = liveConfig.offline();
    OfflineList after = change.apply(before);
    if (Set.copyOf(after.entries()).equals(Set.copyOf(before.entries()))) {
      return;
    }
    after.entries().stream()
        .filter(entry -> !has(before, entry))
        .forEach(entry -> LOG.warn("{} is not granted: {}", entry.target(), entry.reason()));
    before.entries().stream()
        .filter(entry -> !has(after, entry))
        .forEach(
            entry -> LOG.info("{} is no longer kept back for: {}", entry.target(), entry.reason()));
    if (!lasting(after).equals(lasting(before))) {
      writes.run("cannot note what is offline", () -> store.write(lasting(after)));
    }
    liveConfig.see(after);
  }

  private static boolean has(OfflineList list, Entry like) {
    return list.entries().stream()
        .anyMatch(
            entry ->
                entry.target().equals(like.target())
                    && (entry.cause() == like.cause()
                        || (entry.cause().isXid() && like.cause().isXid())));
  }

  private static OfflineList lasting(OfflineList list) {
    return list.without(entry -> entry.cause() == Cause.OUTSIDER);
  }

  /** Running jobs keep what they hold. */
  public void offline(String name, String reason, Account by, Consumer<Message> answer)
      throws InputException {
    if (reason.isBlank()
        || reason.length() > MAX_REASON
        || !Text.printable(reason).equals(reason)) {
      throw new InputException("--reason is one line of 1 to " + MAX_REASON + " characters");
    }
    Target target = find(name);
    String why = reason.strip() + " (" + by.name() + ")";
    List<String> holders = holdersOf(target);
    apply(
        liveConfig.offline().with(new Entry(target, Cause.ADMINISTRATOR, why)),
        "%s is offline until `allot online %s`".formatted(target, Text.printable(name))
            + (holders.isEmpty() ? "" : "; still held by " + String.join(", ", holders)),
        answer);
  }

  /** Ends an administrator's entry and an Xid's alike. What NVML reports is left to the probes. */
  public void online(String name, Consumer<Message> answer) throws InputException {
    OfflineList before = liveConfig.offline();
    Target target = stored(name).isPresent() ? stored(name).get() : find(name);
    List<String> ids = idsOf(target, jobs.machine().layout());
    OfflineList after =
        before.without(
            entry ->
                entry.cause() != Cause.OUTSIDER
                    && (entry.target().equals(target) || isWithin(entry.target(), ids)));
    Layout layout = liveConfig.layoutUnder(after);
    Optional<String> left =
        layout.resources().stream()
            .flatMap(
                resource ->
                    resource.failedAmong(OfflineList.idsOf(target, resource, cards())).stream()
                        .map(id -> id + " is still not granted: " + resource.faultOf(id)))
            .findFirst();
    String done = target + (after.equals(before) ? " was not taken offline" : " is on line");
    apply(after, left.orElse(done), answer);
  }

  private Target find(String name) throws InputException {
    return OfflineList.find(name, jobs.machine().layout(), cards());
  }

  /** An entry can outlast its card or its resource, and must still be removable. */
  private Optional<Target> stored(String name) {
    return liveConfig.offline().entries().stream()
        .map(Entry::target)
        .filter(target -> target.toString().equals(name))
        .findFirst();
  }

  private boolean isWithin(Target target, List<String> ids) {
    List<String> own = idsOf(target, jobs.machine().layout());
    return !own.isEmpty() && ids.containsAll(own);
  }

  /** Each as RESOURCE=ID. */
  private List<String> idsOf(Target target, Layout layout) {
    List<String> ids = new ArrayList<>();
    for (CustomResource resource : layout.resources()) {
      OfflineList.idsOf(target, resource, cards())
          .forEach(id -> ids.add(resource.name() + "=" + id));
    }
    return ids;
  }

  private List<String> holdersOf(Target target) {
    Layout layout = jobs.machine().layout();
    List<String> ids = idsOf(target, layout);
    List<String> holders = new ArrayList<>();
    for (Claim claim : jobs.allocations().claims()) {
      Share share = CardNames.current(layout, claim.share());
      boolean holds =
          target.id().isEmpty()
              ? share.amounts().get(target.resource()) > 0
              : share.ids().entrySet().stream()
                  .anyMatch(
                      held ->
                          held.getValue().stream()
                              .anyMatch(id -> ids.contains(held.getKey() + "=" + id)));
      if (holds && claim.depth() == 0) {
        holders.add("job " + claim.job().number() + " (" + JobAds.owner(claim.job().ad()) + ")");
      }
    }
    return holders;
  }

  private Cards cards() {
    return liveConfig.gpuDriver().cards();
  }

  /** It holds at once, and is confirmed when it is on disk. */
  private void apply(OfflineList next, String line, Consumer<Message> answer) {
    LOG.info(line);
    liveConfig.see(next);
    writes.perform(
        () -> store.write(lasting(next)),
        () -> answer.accept(new Message("ok").add("line", line)),
        error ->
            answer.accept(
                Message.refusal(
                    line + ", but a restart would undo that: " + Errors.describe(error))));
  }
}
