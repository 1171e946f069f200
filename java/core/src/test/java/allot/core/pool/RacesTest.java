package allot.core.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Machines race with views that lag, and transactions that land late, never, or unheard of. */
class RacesTest {
  private static final Map<String, Long> CAPS = Map.of("memory", 40L, "licence", 6L);

  private final ModelEtcd etcd = new ModelEtcd();
  private final List<Transaction> adrift = new ArrayList<>();
  private long serial;
  private int grants;

  private final class Node {
    final String name;
    final List<Map<String, Long>> running = new ArrayList<>();
    final List<LocalState.Ask> asks = new ArrayList<>();
    Member self;
    PoolView view;
    ChargeUpdate sent;

    Node(String name) {
      this.name = name;
      reconnect();
    }

    void reconnect() {
      if (sent != null) {
        adrift.add(sent.transaction());
      }
      sent = null;
      asks.clear();
      self = new Member(name, name, "run", ++serial);
      view = etcd.view();
    }

    void step() {
      if (sent != null) {
        if (etcd.commit(sent.transaction())) {
          start(sent.granted());
        }
        sent = null;
        return;
      }
      LocalState local =
          new LocalState(
              1, sum(running), asks, Map.of(), CAPS.keySet(), m -> OptionalLong.of(CAPS.get(m)));
      ChargeUpdate update =
          ChargeUpdate.of(view, self, local, RemoteState.of(view, name, local), Map.of());
      asks.removeIf(ask -> update.refused().contains(ask.id()));
      sent = update.transaction() == null ? null : update;
    }

    void start(List<Long> granted) {
      asks.stream()
          .filter(ask -> granted.contains(ask.id()))
          .forEach(a -> running.add(a.charges()));
      asks.removeIf(ask -> granted.contains(ask.id()));
      grants += granted.size();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void noCapIsEverPassedAndNoChargeIsLeftOver(long seed) {
    Random random = new Random(seed);
    List<Node> nodes = Stream.of("a", "b", "c", "d", "e").map(Node::new).toList();
    for (int i = 0; i < 20_000; i++) {
      act(nodes.get(random.nextInt(nodes.size())), random);
      sum(nodes.stream().flatMap(node -> node.running.stream()).toList())
          .forEach((meter, held) -> assertThat(held).isLessThanOrEqualTo(CAPS.get(meter)));
    }
    assertThat(grants).isGreaterThan(100);

    for (Node node : nodes) {
      node.running.clear();
      node.reconnect();
      node.step();
      node.step();
    }
    adrift.forEach(etcd::commit);
    nodes.forEach(node -> assertThat(etcd.view().holdingsOf(node.name).charged()).isEmpty());
  }

  private void act(Node node, Random random) {
    int choice = random.nextInt(100);
    if (choice < 10) {
      long memory = random.nextInt(5) == 0 ? 1 + random.nextInt(20) : 4;
      node.asks.add(
          new LocalState.Ask(
              ++serial,
              random.nextBoolean()
                  ? Map.of("memory", memory)
                  : Map.of("memory", memory, "licence", 1L)));
    } else if (choice < 14 && !node.running.isEmpty()) {
      node.running.remove(random.nextInt(node.running.size()));
    } else if (choice == 14) {
      node.reconnect();
    } else if (choice == 15 && !adrift.isEmpty()) {
      etcd.commit(adrift.remove(random.nextInt(adrift.size())));
    } else if (choice == 16) {
      node.running.clear();
    } else if (choice == 17) {
      PoolMaintenance.deleteGuards(node.view, "a", Long.MAX_VALUE).ifPresent(adrift::add);
    } else if (choice < 40) {
      node.step();
    } else {
      etcd.advance(node.view);
    }
  }

  private static Map<String, Long> sum(List<Map<String, Long>> jobs) {
    Map<String, Long> sum = new HashMap<>();
    jobs.forEach(job -> job.forEach((meter, amount) -> sum.merge(meter, amount, Long::sum)));
    return sum;
  }
}
