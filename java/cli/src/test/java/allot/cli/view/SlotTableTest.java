package allot.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SlotTableTest {
  private static final String LEVELS = "CpuEnforcement=\"kernel\"; MemoryEnforcement=\"kernel\";";
  private static final AdView AGENT =
      Ads.of(LEVELS + "ProcessEnforcement=\"kernel\"; DiskEnforcement=\"watched\"");
  private static final List<AdView> SLOTS =
      List.of(
          slot("slot1", "SlotType=\"Partitionable\"; Cpus=16; Memory=45056; Spindle=3"),
          job("slot1_1", "slot1", "JobId=7; Cpus=8; Memory=4096; Spindle=1; LoadAvg=7.9996"),
          job("slot1_1_1", "slot1_1", "JobId=8; Cpus=4; Memory=128; CallersSlot=true"),
          job("slot1_1_1_1", "slot1_1_1", "JobId=12; Cpus=1; Memory=64; LoadAvg=0.05"));

  private static AdView slot(String name, String attributes) {
    return Ads.of(
        "Name=\"%s@n\"; OpSys=\"LINUX\"; Arch=\"X86_64\"; State=\"Unclaimed\"; Activity=\"Idle\";"
                .formatted(name)
            + "MachineResources=\"cpus memory disk swap spindle\"; EnteredCurrentActivity=6216;"
            + LEVELS
            + attributes);
  }

  private static AdView job(String name, String parent, String attributes) {
    return slot(
        name,
        "SlotType=\"Dynamic\"; DynamicSlot=true; State=\"Claimed\"; Activity=\"Busy\";"
            + "RemoteOwner=\"ana\"; EnteredCurrentActivity=99995; ParentSlot=\"%s\";"
                .formatted(parent)
            + attributes);
  }

  @Test
  void showsTheTreeTheResourcesAndTheTotals() {
    assertThat(String.join("\n", SlotTable.render(SLOTS, SLOTS, AGENT)))
        .isEqualTo(
            """
            Name              OpSys Arch   State     Activity LoadAv   Mem ActvtyTime Cpus Spindle Job User

            slot1@n           LINUX X86_64 Unclaimed Idle      0.000 45056 1+02:03:04   16       3   - -
            slot1_1@n         LINUX X86_64 Claimed   Busy      8.000  4096 0+00:00:05    8       1   7 ana
              slot1_1_1@n     LINUX X86_64 Claimed   Busy      0.000   128 0+00:00:05    4       0   8 ana  <- you are here
                slot1_1_1_1@n LINUX X86_64 Claimed   Busy      0.050    64 0+00:00:05    1       0  12 ana

                           Total Owner Claimed Unclaimed Matched Preempting Drain Backfill

              X86_64/LINUX     4     0       3         1       0          0     0        0

                     Total     4     0       3         1       0          0     0        0

            Enforcement: CPUs kernel, memory kernel, processes kernel, disk watched\
            """);
  }

  @Test
  void aSubSlotKeepsItsDepthWhenItsParentsAreNotShown() {
    assertThat(SlotTable.render(SLOTS.subList(3, 4), SLOTS, AGENT).get(2))
        .startsWith("    slot1_1_1_1@n");
  }

  @Test
  void marksASlotThatIsHeldLessFirmlyAndShowsDiskOnceItIsUsed() {
    List<AdView> slots = List.of(job("slot1_1", "slot1", "MemoryEnforcement=\"watched\"; Disk=9"));

    List<String> lines = SlotTable.render(slots, slots, AGENT);

    assertThat(lines.get(0)).contains(" Disk ");
    assertThat(lines.get(2)).endsWith("(watched)");
  }

  @Test
  void noSlotsPrintNothing() {
    assertThat(SlotTable.render(List.of(), SLOTS, AGENT)).isEmpty();
  }
}
