package allot.linux.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import allot.linux.testing.Lab;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("systemd")
class DelegationTest {
  @RegisterExtension final Lab lab = new Lab();

  private Cgroup unit(String delegate) throws Exception {
    Process scope =
        lab.shell("exec systemd-run -q --scope -p Delegate=$1 sh -c 'echo; exec cat'", delegate);
    assertThat(scope.getInputStream().read()).isEqualTo('\n');
    return Hierarchy.unified().cgroupOf((int) scope.pid());
  }

  @Test
  void itIsSeenWithoutTheMarkThatSystemd249Lacks() throws Exception {
    Cgroup delegated = unit("yes");
    Files.getFileAttributeView(Path.of(delegated.toString()), UserDefinedFileAttributeView.class)
        .delete("delegate");
    SystemdScope systemd = new SystemdScope(Hierarchy.unified(), "unused.scope", Map.of());

    assertThat(systemd.isDelegated(delegated)).isTrue();
    assertThat(systemd.isDelegated(unit("no"))).isFalse();
  }
}
