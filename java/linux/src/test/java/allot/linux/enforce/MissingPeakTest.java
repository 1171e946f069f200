package allot.linux.enforce;

import static org.assertj.core.api.Assertions.assertThat;

import allot.core.device.DeviceSet;
import allot.core.topology.CpuSet;
import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.FakeCgroups;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Linux 5.15 has no memory.peak. */
class MissingPeakTest {
  @TempDir Path directory;
  private CgroupMemory memory;

  @BeforeEach
  void makeASlotOf64Mib() throws IOException {
    Files.writeString(directory.resolve("memory.stat"), "anon 4096\nfile 0\nshmem 0\n");
    Cgroup slot = FakeCgroups.at(directory);
    EnclosureSpec spec =
        new EnclosureSpec(
            "slot1",
            CpuSet.of(0),
            0,
            64,
            64,
            1,
            true,
            0,
            DeviceSet.EMPTY,
            0,
            new ProcessId(1, 1),
            null,
            "A=b");
    memory = new CgroupMemory(spec, slot.parent(), slot);
  }

  @Test
  void aJobIsSampledOftenThroughout() throws IOException {
    for (int sample = 0; sample < 2; sample++) {
      assertThat(memory.count(List.of(), List.of()).held()).isEqualTo(4096);
      assertThat(memory.needsFrequentCounts()).isTrue();
    }
  }

  @Test
  void whatIsLeftAtTheEndIsNotTakenForThePeak() throws IOException {
    assertThat(memory.finish().peak()).isZero();
  }

  @Test
  void aJobThatRanOutHadReachedItsLimit() throws IOException {
    Files.writeString(directory.resolve("memory.events.local"), "oom 1\n");
    assertThat(memory.finish().peak()).isEqualTo(64 << 20);
  }
}
