package allot.e2e.htcondor;

import allot.e2e.harness.Agent;
import allot.e2e.harness.Sandbox;
import allot.e2e.manual.Page;
import allot.e2e.manual.Session;
import allot.e2e.manual.Setting;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The manual's way to add allot to a running node, and its five problems there. */
@Tag("htcondor")
class ManualCondorIT {
  private static final String NODE = "NUM_CPUS = 8\nMEMORY = 16384\nDISK = 1000000";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void theExamplesRun() {
    Agent agent = sandbox.agent(NODE).start();
    List<String> lines = new ArrayList<>(List.of(NODE));
    try (CondorPool pool = new CondorPool(sandbox).machineWithoutAllot(NODE).start()) {
      new Session(
              pool.shell("exec bash").env("ALLOT_SOCKET", agent.socket().toString()),
              text -> {
                lines.add(text);
                agent.configure(String.join("\n", lines));
              })
          .localized(text -> text.replace("/etc/condor", pool.machineDirectory(1).toString()))
          .play(Page.examples(Setting.HTCONDOR));
    }
  }
}
