package allot.agent.engine;

import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.core.device.DeviceNode;
import allot.core.device.DeviceSet;
import allot.core.job.Origin;
import allot.core.machine.CardNames;
import allot.core.machine.Layout;
import allot.core.resource.Share;
import allot.core.slot.DeviceTable;
import allot.linux.cgroup.ProcessCgroups;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.Level;
import allot.linux.process.ProcessStat;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Decides which devices each job is kept from, as it starts and when the machine's change. */
final class DeviceGuard {
  private final Engine engine;
  private @Nullable Layout tableIsFor;
  private DeviceTable table = DeviceTable.EMPTY;

  /** The table that the running jobs' filters were last brought in line with. */
  private DeviceTable followed = DeviceTable.EMPTY;

  DeviceGuard(Engine engine) {
    this.engine = engine;
  }

  @SuppressWarnings("ReferenceEquality") // comparing their contents would slow every launch
  private DeviceTable table() {
    Layout layout = engine.machine().layout();
    if (layout != tableIsFor) {
      table = DeviceTable.of(layout);
      tableIsFor = layout;
    }
    return table;
  }

  boolean isFiltered(LiveJob job) {
    return (job.grant().cgroup() != null || job.record.htcondorCgroup().isPresent())
        && engine.services.enforcer().capabilities().devices() == Level.KERNEL;
  }

  private Share shareOf(LiveJob job) {
    return CardNames.current(engine.machine().layout(), job.claim().share());
  }

  /** None at the booked level. */
  DeviceSet deniedTo(LiveJob job) {
    return isFiltered(job) ? table().deniedTo(shareOf(job)) : DeviceSet.EMPTY;
  }

  /** Gives the running jobs new filters, if the devices are not those of the last call. */
  void follow() {
    if (table().equals(followed)) {
      return;
    }
    followed = table();
    for (LiveJob job : engine.registry.jobs()) {
      if (job.isGranted() && !job.state().isEnding() && isFiltered(job)) {
        Enclosure enclosure = job.enclosure();
        DeviceSet denied = followed.deniedToEarlier(shareOf(job));
        String failure = "job " + job.number + " keeps its old device filter";
        job.executor.run(failure, () -> enclosure.denyDevices(denied));
      }
    }
  }

  /** Adds the devices whose descriptors the wrapper must close, or why none is kept from it. */
  void brief(LiveJob job, Message go) {
    if (table().managed().isEmpty()) {
      return;
    }
    JobRecord.Requester requester = job.record.requester();
    if (job.claim().job().origin() instanceof Origin.InsideEngine && !isFiltered(job)) {
      go.add("notice", "its devices are only booked: allot does not stop it from opening others");
      if (!table().deniedTo(shareOf(job)).equals(table().managed()) && isBehindFence(requester)) {
        go.add(
            "notice",
            "it also stays behind DEVICE_FENCE, so it cannot open even its own devices; start it"
                + " from a plain login session, or have its cgroup added to MOVABLE_CGROUPS");
      }
    }
    DeviceSet denied = deniedTo(job);
    DeviceNode terminal = denied.isEmpty() ? null : terminalOf(requester);
    for (DeviceNode node : denied.nodes()) {
      if (node.equals(terminal)) {
        // Closing it would leave the job mute and protect nothing, since /dev/tty leads there too.
        String kept = "the job keeps its terminal, though that is a managed device (";
        go.add("notice", kept + node + ") which it does not hold");
      } else {
        go.add("close", node.toString());
      }
    }
  }

  private boolean isBehindFence(JobRecord.Requester requester) {
    if (!engine.machine().settings().deviceFence()
        || requester.uid() == 0
        || engine.services.enforcer().capabilities().devices() != Level.KERNEL) {
      return false;
    }
    try {
      String cgroup = ProcessCgroups.of(requester.process().pid()).unified();
      return cgroup != null && cgroup.startsWith("/user.slice/");
    } catch (IOException gone) {
      return false;
    }
  }

  private static @Nullable DeviceNode terminalOf(JobRecord.Requester requester) {
    try {
      ProcessStat process = ProcessStat.read(requester.process());
      return process != null && process.hasTerminal()
          ? DeviceNode.decode(false, process.terminal())
          : null;
    } catch (IOException gone) {
      return null;
    }
  }
}
