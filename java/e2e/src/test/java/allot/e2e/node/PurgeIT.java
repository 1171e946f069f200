package allot.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import allot.e2e.harness.Product;
import allot.e2e.harness.Sandbox;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The package's last script, with nothing in its PATH but stand-ins that change nothing. */
class PurgeIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aStateDirectoryThatHoldsAMountDoesNotFailThePurge() {
    Path rm = sandbox.script("rm", "echo 'rm: Device or resource busy' >&2; exit 1");
    for (String silent : List.of("systemctl", "sed", "cat")) {
      sandbox.script(silent, "true");
    }
    String postrm = Product.SOURCE.resolve("cgroups/debian/postrm").toString();

    String said =
        sandbox
            .command("/usr/bin/env", "PATH=" + rm.getParent(), "/bin/sh", postrm, "purge")
            .in(Product.SOURCE)
            .run()
            .succeeded()
            .out();

    assertThat(said).contains("/var/lib/allot is on a file system of its own");
  }
}
