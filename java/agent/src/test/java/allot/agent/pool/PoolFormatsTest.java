package allot.agent.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import allot.agent.state.PoolIdentity;
import allot.core.InputException;
import allot.core.pool.Advert;
import allot.core.pool.ChargeUpdate;
import allot.core.pool.DrainList;
import allot.core.pool.Entry;
import allot.core.pool.EtcdKeys;
import allot.core.pool.LocalState;
import allot.core.pool.Member;
import allot.core.pool.PoolView;
import allot.core.pool.RemoteCommand;
import allot.core.pool.RemoteState;
import allot.core.pool.Shape;
import allot.core.pool.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** formats/pool-1 has each kind of key that a released version wrote, with its value below it. */
class PoolFormatsTest {
  private static final EtcdKeys KEYS = new EtcdKeys("/allot");
  private static final String MEMORY = "group/group_a/memory";

  private final Map<String, String> values = new HashMap<>();

  @BeforeEach
  void read() throws IOException {
    for (String pair : sample("pool-1").split("\n\n")) {
      String[] parts = pair.strip().split("\n", 2);
      values.put(parts[0], parts[1] + "\n");
    }
  }

  private static String sample(String name) throws IOException {
    try (InputStream in = PoolFormatsTest.class.getResourceAsStream("/formats/" + name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Test
  void anAgentCarriesOnFromTheWatchedKeysOfVersion1() {
    List<Entry> entries = new ArrayList<>();
    values.forEach((key, value) -> entries.add(new Entry(key, value, 50, 7)));
    PoolView view = new PoolView(KEYS, 50, entries);
    Member self = new Member("node1", "node1 5f0c", "9b1d", 0xff);
    LocalState standing =
        new LocalState(
            8000,
            view.holdingsOf("node1").charged(),
            List.of(new LocalState.Ask(1, Map.of(MEMORY, 512_000L))),
            Map.of(),
            Set.of(),
            meter -> meter.equals(MEMORY) ? OptionalLong.of(1_024_000) : OptionalLong.empty());

    assertThat(self.rival(view, true)).isEmpty();
    assertThat(RemoteState.of(view, "node2", standing).takenOf(MEMORY))
        .isEqualTo(512_000 + 768_000);
    assertThat(
            ChargeUpdate.of(view, self, standing, RemoteState.NONE, Map.of())
                .transaction()
                .conditions())
        .contains(new Transaction.Holds(KEYS.guard(MEMORY), values.get(KEYS.guard(MEMORY))));
    assertThat(view.holdingsOf("node1").text()).isEqualTo(values.get(KEYS.holdings("node1")));
  }

  @Test
  void theOtherKeysOfVersion1AreWrittenAsTheyWereRead() throws InputException {
    String order = values.get(KEYS.order("node1", "77e2"));
    assertThat(RemoteCommand.parse(order).fields())
        .contains(new RemoteCommand.Field("value", "\"two\nlines\""));
    assertThat(RemoteCommand.parse(order).text()).isEqualTo(order);

    String slots = values.get(KEYS.advert("node1"));
    assertThat(Advert.parse("node1", slots).slots().get(1).names())
        .containsExactlyInAnyOrder("Name", "OpSys", "Cpus", "JobId");
    assertThat(Advert.parse("node1", slots).text()).isEqualTo(slots);

    String shape = values.get(KEYS.shape("node1"));
    assertThat(Shape.parse(shape).text()).isEqualTo(shape);
    assertThat(DrainList.parse(values.get(KEYS.drains())).text())
        .isEqualTo(values.get(KEYS.drains()));
  }

  @Test
  void slotsAreReadWhetherOrNotTheyAreCompressed() throws IOException, InputException {
    String slots = values.get(KEYS.advert("node1"));

    assertThat(Compression.expand(slots)).isEqualTo(slots);
    assertThat(Compression.expand(Compression.compress(slots))).isEqualTo(slots);
  }

  @Test
  void anIdentityIsMadeOnceAndOneOfVersion1IsKept(@TempDir Path state) throws IOException {
    String made = PoolIdentity.of(state, "node1");
    assertThat(PoolIdentity.of(state, "node1")).isEqualTo(made);

    Files.writeString(state.resolve("pool-identity"), sample("pool-identity-1"));

    assertThat(PoolIdentity.of(state, "node1")).isEqualTo("node1 5f0c");
  }
}
