package allot.core.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ties go to the lower id                | FLAT         | 1-7            | 3  | 1-3
          everything                             | TWO_SOCKETS  | 0-15           | 16 | 0-15
          both threads of one core               | TWO_SOCKETS  | 0-15           | 2  | 0,8
          a whole core before two halves         | TWO_SOCKETS  | 0-1,7,15       | 2  | 7,15
          whole cores before one socket          | TWO_SOCKETS  | 0-4,8,12       | 4  | 0,4,8,12
          one CPU fills a half-used core         | TWO_SOCKETS  | 0-4,6-15       | 1  | 13
          the odd CPU fills a half-used core     | TWO_SOCKETS  | 0-2,4-15       | 3  | 0,8,11
          the odd CPU stays on the socket        | TWO_SOCKETS  | 0-4,6-15       | 5  | 4,6,12-14
          halves when there is nothing else      | TWO_SOCKETS  | 0,4-6          | 3  | 4-6
          the socket that can hold it all        | TWO_SOCKETS  | 3-7,11-15      | 4  | 4-5,12-13
          the fuller socket                      | TWO_SOCKETS  | 0-3,6-11,14-15 | 2  | 6,14
          a full socket, then the rest           | TWO_SOCKETS  | 0-15           | 10 | 0-4,8-12
          one cache before two                   | CHIPLETS     | 2-5,12-15      | 4  | 12-15
          one node before two                    | CHIPLETS     | 4-11,16-23     | 8  | 16-23
          one socket before two                  | CHIPLETS     | 8-11,16-19,24-27 | 8 | 16-19,24-27
          two caches before one socket           | CHIPLETS     | 2-9,16-19      | 8  | 4-7,16-19
          the hole that fits exactly             | CHIPLETS     | 0-27,30-31     | 2  | 30-31
          the rest goes into a small hole        | CHIPLETS     | 0-13,16-31     | 6  | 8-13
          a free node stays whole                | CHIPLETS     | 0-7,12-31      | 4  | 12-15
          sockets that alternate                 | INTERLEAVED  | 0-7            | 3  | 0,2,4
          one node within a cache                | SPLIT_CACHE  | 1-5            | 3  | 3-5
          two sockets of one node                | WIDE_NODES   | 0-11           | 6  | 0-2,6-8
          four threads of one core               | FOUR_THREADS | 1-11           | 4  | 4-7
          the rest into the tightest core        | FOUR_THREADS | 1-7,10-11      | 6  | 4-7,10-11
          a small core rather than half a large  | HYBRID       | 0-7            | 1  | 4
          cores of both kinds, each whole        | HYBRID       | 0-7            | 3  | 0-1,4
          CPUs that the machine lacks are no use | FLAT         | 6-20           | 2  | 6-7
          """)
  void places(String name, Machines machine, String free, int count, String expected) {
    assertThat(Placement.place(machine.topology, CpuSet.parse(free), count)).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource({"0-7, 0", "0-7, -1", "0-1, 3", "7-9, 2", "'', 1"})
  void refusesACountThatIsNotThere(String free, int count) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Placement.place(Machines.FLAT.topology, CpuSet.parse(free), count))
        .withMessageContaining("cannot take " + count);
  }

  @Test
  void handlesTheLargestMachineThatLinuxCan() {
    CpuSet all = CpuSet.parse("0-8191");
    assertThat(Placement.place(Topology.flat(all), all, 8191)).hasToString("0-8190");
  }

  @Test
  void aRestrictedMachineKeepsItsShape() {
    Topology part = Machines.TWO_SOCKETS.topology.restrictTo(CpuSet.parse("3-4,11,99"));

    assertThat(part.cores()).isEqualTo(2);
    assertThat(part).hasToString("CPUs 3-4,11: 2 cores, 2 L3 caches, 2 NUMA nodes, 2 sockets");
    assertThat(Placement.place(part, part.cpus(), 2)).hasToString("3,11");
  }
}
