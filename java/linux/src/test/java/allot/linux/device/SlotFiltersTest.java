package allot.linux.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.device.DeviceNode;
import allot.core.device.DeviceSet;
import allot.linux.cgroup.Cgroup;
import allot.linux.cgroup.Hierarchy;
import allot.linux.process.Self;
import allot.linux.sys.Descriptor;
import allot.linux.sys.Native;
import allot.linux.testing.Lab;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real opens, of nodes whose majors (60 and 4095) no driver has. */
@Tag("root")
@Tag("recovery")
@EnabledIf("hasCgroups")
class SlotFiltersTest {
  private static final int ALLOW_OVERRIDE = 1;
  private static final int ALLOW_MULTI = 2;
  private static final String OPEN_EACH =
      """
      echo $$ >"$1/cgroup.procs"; shift
      for node; do
        [ -e "$node" ] || mknod "$node" $(echo "$node" | tr : ' ') || exit
        case $( (true <"$node") 2>&1) in
          *"not permitted") echo "$node" ;;
          *"No such device"*) ;;
          *) exit 1 ;;
        esac
      done
      """;

  @RegisterExtension final Lab lab = new Lab();
  private final SlotFilters filters = new SlotFilters();
  private Cgroup parent;
  private Cgroup slot;

  static boolean hasCgroups() throws IOException {
    Hierarchy hierarchy = Hierarchy.unified();
    return Self.uid() == 0 && hierarchy != null && hierarchy.top().mayMoveWithin();
  }

  @BeforeEach
  void makeCgroups() throws IOException {
    parent = Hierarchy.unified().top().child(lab.directory().getFileName().toString());
    slot = parent.child("slot");
    parent.make();
    lab.afterwards(() -> Lab.await(parent + " is gone", parent::removeTree));
    slot.make();
    lab.own(filters);
  }

  private static DeviceSet set(String text) {
    return DeviceSet.parse(text).orElseThrow();
  }

  /** Which of these nodes, each written as {@code c:60:1}, a process in the slot is denied. */
  private List<String> deniedAmong(String nodes) throws Exception {
    return lab.output(OPEN_EACH, (slot + " " + nodes).split(" ")).lines().toList();
  }

  private List<String> attached() throws IOException {
    try (Attachments attachments = Attachments.of(slot)) {
      return attachments.names();
    }
  }

  private static void attachAnother(Cgroup cgroup, int flags) throws IOException {
    try (Program program = Program.load("other", FilterCode.denying(set("c 60:9"), false));
        Descriptor directory = cgroup.openDirectory()) {
      assertThat(Native.attachDeviceFilter(directory.fd(), program.descriptor().fd(), flags))
          .isZero();
    }
  }

  @Test
  void theTypeTheMajorAndTheMinorAllCount() throws Exception {
    filters.deny(slot, set("c 60:1, b 60:2, c 4095:1048575"));

    assertThat(deniedAmong("c:60:1 b:60:1 c:60:2 b:60:2 c:4095:1 c:60:257 c:4095:1048575"))
        .containsExactly("c:60:1", "b:60:2", "c:4095:1048575");
  }

  @Test
  void theLargestListLoads() throws Exception {
    filters.deny(
        slot,
        new DeviceSet(
            IntStream.range(0, 8192).mapToObj(n -> new DeviceNode(false, 60, 2 * n)).toList()));

    assertThat(deniedAmong("c:60:0 c:60:1 c:60:16382")).containsExactly("c:60:0", "c:60:16382");
  }

  @Test
  void filtersNestAndOutliveTheirLoaderWhoseSuccessorDoesNotStackThem() throws Exception {
    attachAnother(slot, ALLOW_MULTI);
    filters.deny(parent, set("c 60:1"));
    filters.deny(slot, set("c 60:2"));
    filters.deny(slot, set("c 60:2"));
    filters.close();
    assertThat(deniedAmong("c:60:1 c:60:2 c:60:3")).containsExactly("c:60:1", "c:60:2");

    lab.own(new SlotFilters()).deny(slot, set("c 60:3"));

    assertThat(attached()).containsExactly("other", SlotFilters.NAME);
    assertThat(deniedAmong("c:60:1 c:60:2 c:60:3")).containsExactly("c:60:1", "c:60:3");
  }

  @Test
  void aProgramIsLoadedOnceUntilTooManyOthersHaveBeen() throws Exception {
    int first = idFor(0);
    for (int minor = 1; minor < SlotFilters.MOST_KEPT; minor++) {
      idFor(minor);
    }
    assertThat(idFor(0)).isEqualTo(first);

    for (int minor = 1; minor <= SlotFilters.MOST_KEPT; minor++) {
      idFor(minor);
    }
    assertThat(Program.open(first)).isNull();
  }

  private int idFor(int minor) throws IOException {
    filters.deny(slot, set("c 60:" + minor));
    try (Attachments attachments = Attachments.of(slot)) {
      List<Integer> ids = attachments.ids(false);
      assertThat(ids).hasSize(1);
      return ids.get(0);
    }
  }

  @Test
  void aFullCgroupSaysSo() throws Exception {
    for (int i = 0; i < 64; i++) {
      attachAnother(slot, ALLOW_MULTI);
    }

    assertThatThrownBy(() -> filters.deny(slot, set("c 60:1"))).hasMessageContaining("64 filters");
  }

  @Test
  void theTrialFailsWhereAFilterWouldLiftAnOuterOne() throws Exception {
    SlotFilters.tryOn(slot);
    assertThat(attached()).isEmpty();
    attachAnother(parent, ALLOW_OVERRIDE);

    assertThatThrownBy(() -> SlotFilters.tryOn(slot)).hasMessageContaining("would lift");
    assertThat(deniedAmong("c:60:9")).containsExactly("c:60:9");
  }
}
