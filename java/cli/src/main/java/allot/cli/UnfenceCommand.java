package allot.cli;

import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.LoginSlice;
import allot.linux.device.Fence;
import allot.linux.process.Self;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    customSynopsis = "allot unfence",
    description = {
      "Takes DEVICE_FENCE's filter and the LOGIN_* limits off the login sessions. It needs root, but no agent.",
      "A running agent puts them back. If one runs, unset those knobs and reload instead."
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
    if (sessions != null && new LoginSlice(sessions).lift()) {
      print(List.of("lifted the limits on logins"));
    }
    return 0;
  }
}
