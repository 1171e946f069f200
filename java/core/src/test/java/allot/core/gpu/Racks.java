package allot.core.gpu;

import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.machine.Setups;
import allot.core.schedule.Node;
import allot.core.slot.Claim;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Eight cards on a machine of 64 CPUs: pairs 0-1, 2-3, 4-5 and 6-7, and four to a NUMA node. */
final class Racks {
  private Racks() {}

  static String id(int index) {
    return "GPU-0000000" + index;
  }

  static Card card(int index) {
    String uuid = id(index) + "-ab";
    ClassAd facts =
        ClassAd.builder()
            .put(Card.UUID, uuid.substring(4))
            .put(Card.BUS, "bus" + index)
            .put(Card.PEERS, "bus" + (index ^ 1))
            .put(Card.MINOR, (long) (index ^ 2))
            .put(Card.NODES, "c 195:" + (index ^ 2))
            .put(Card.MEMORY, 8000L)
            .put(Card.NEAR_CPUS, index < 4 ? "0-31" : "32-63")
            .build();
    return new Card(uuid, uuid, index, facts, null);
  }

  static Cards cards(int count) {
    return new Cards(IntStream.range(0, count).mapToObj(Racks::card).toList(), null);
  }

  static Node node(Cards cards, String... configuration) throws InputException {
    return new Node("").on(Node.machine(new Setups().with(cards), configuration));
  }

  /** The indices of a claim's cards, as digits. */
  static String held(Claim claim) {
    return claim.share().idsOf("GPUs").stream()
        .map(id -> id.substring(id.length() - 1))
        .collect(Collectors.joining());
  }
}
