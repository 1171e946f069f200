package allot.cli;

import allot.linux.cgroup.Cgroup;
import allot.linux.device.Fence;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    customSynopsis = "allot unfence",
    description = {
      "Takes DEVICE_FENCE's filter off the login sessions. It needs root, but no agent.",
      "A running agent that has DEVICE_FENCE set puts it back: unset that and reload instead."
    })
final class UnfenceCommand extends BaseCommand {
  @Override
  int call() throws IOException {
    if (Self.uid() != 0) {
      throw new IOException("only root may take the fence down; run `sudo allot unfence`");
    }
    Cgroup sessions = Fence.userSlice();
    // Where the kernel does not let us ask, as in a container, no agent has attached one.
    boolean removed = sessions != null && sessions.hasDeviceFilter() && Fence.removeAll(sessions);
    print(List.of(removed ? "took the fence off " + sessions : "there is no fence"));
    return 0;
  }
}
