package allot.agent.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.Place;
import allot.core.config.Line;
import allot.core.machine.Host;
import allot.core.machine.Setup;
import allot.core.topology.CpuSet;
import allot.core.topology.Topology;
import allot.linux.gpu.Driver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SetupLoaderTest {
  private static final Host HOST =
      new Host("n", "X86_64", Topology.flat(CpuSet.parse("0-7")), 16_384, 0, List.of());

  @TempDir Path dir;

  private SetupLoader loader(Path option, Map<String, String> environment, int seconds) {
    return new SetupLoader(
        Optional.ofNullable(option),
        environment,
        HOST,
        dir.resolve("state"),
        dir.resolve("state/execute"),
        dir.resolve("etc"),
        new LocalEnvironment(new Driver(), Duration.ofSeconds(seconds), dir.resolve("state")));
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(dir.resolve(name).getParent());
    return Files.writeString(dir.resolve(name), text);
  }

  private long cpus(Path option, Map<String, String> environment) throws InputException {
    return loader(option, environment, 60).load(Map.of()).layout().totals().cpus();
  }

  private Setup withInventory(String script, int seconds) throws Exception {
    String line = "MACHINE_RESOURCE_INVENTORY_Tape = /bin/sh " + write("probe", script);
    return loader(write("a.conf", line), Map.of(), seconds).load(Map.of());
  }

  @Test
  void theOptionBeatsTheVariableWhichBeatsTheSystemsFiles() throws Exception {
    assertThat(loader(null, Map.of(), 60).configFile()).isEmpty();
    assertThat(loader(null, Map.of(), 60).load(Map.of()).layout().totals().memoryMib())
        .isEqualTo(15_616);
    write("etc/config.d/10-less", "NUM_CPUS = $(NUM_CPUS) - 1");
    assertThat(cpus(null, Map.of())).isEqualTo(7);
    write("etc/allot.conf", "NUM_CPUS = 6");
    assertThat(cpus(null, Map.of())).isEqualTo(5);
    Map<String, String> variable =
        Map.of("ALLOT_CONFIG", write("v.conf", "NUM_CPUS = 4").toString());
    assertThat(cpus(null, variable)).isEqualTo(4);
    assertThat(cpus(write("o.conf", "NUM_CPUS = 3"), variable)).isEqualTo(3);
  }

  @Test
  void theBuiltInDefaultSaysWhatTheShippedFileSays() throws IOException {
    String shipped =
        Files.readString(Path.of(System.getProperty("allot.root"), "cgroups", "allot.conf"));
    assertThat(Line.split(shipped, ""))
        .extracting(Line::text)
        .containsExactly(SetupLoader.SHIPPED.strip());
  }

  @Test
  void aFileThatCannotBeReadSaysWhy() throws Exception {
    assertThatThrownBy(() -> cpus(dir.resolve("absent"), Map.of()))
        .hasMessageContaining("absent: there is no such file");
    assertThatThrownBy(() -> cpus(dir, Map.of())).hasMessageContaining("is a directory");
    assertThat(cpus(write("big", "#".repeat(1 << 20)), Map.of())).isEqualTo(8);
    assertThatThrownBy(() -> cpus(write("big", "#".repeat((1 << 20) + 1)), Map.of()))
        .hasMessageContaining("larger than");
  }

  @Test
  void theDiskTotalOutlastsAReload() throws Exception {
    SetupLoader loader = loader(null, Map.of(), 60);
    long before = loader.load(Map.of()).layout().totals().diskKib();
    write("state/execute/scratch", "x".repeat(1 << 20));
    assertThat(loader.load(Map.of()).layout().totals().diskKib()).isPositive().isEqualTo(before);
  }

  @Test
  void aDirectoryYetToBeMadeIsKnownToShareTheStatesDisk() throws Exception {
    LocalEnvironment here = new LocalEnvironment(new Driver(), Duration.ZERO, dir.resolve("state"));
    Place place = Place.of("EXECUTE");

    assertThat(here.sharesDiskWithState(dir.resolve("a/b").toString(), place)).isTrue();
    assertThat(here.sharesDiskWithState("/proc/a", place)).isFalse();
  }

  @Test
  void anInventoryHasNoneOfOurDescriptorsAndMayLeaveAChildBehind() throws Exception {
    String script =
        "head -c 200000 /dev/zero >&2; sleep 5 &\necho \"DetectedTape = \\\"$(readlink /proc/self/fd/0)\\\"\"";
    assertThat(withInventory(script, 60).layout().resources().get(0).ids())
        .containsExactly("/dev/null");
  }

  @Test
  void anInventoryIsBoundedInTimeAndOutput() throws Exception {
    assertThatThrownBy(() -> withInventory("sleep 600", 1))
        .hasMessageContaining("line 1: /bin/sh had not finished after 1 s");
    assertThatThrownBy(() -> withInventory("yes", 60)).hasMessageContaining("larger than");
  }

  @Test
  void theDistributionIsNamedAsHtcondorNamesIt() {
    assertThat(SystemMacros.ofRelease(List.of("ID=ubuntu", "VERSION_ID=\"22.04\"")))
        .containsEntry("OPSYSANDVER", "Ubuntu22")
        .containsEntry("OPSYSVER", "2204");
  }
}
