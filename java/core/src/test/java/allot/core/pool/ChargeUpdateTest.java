package allot.core.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChargeUpdateTest {
  private final ModelEtcd etcd = new ModelEtcd();
  private final Node a = new Node("a", 10);
  private final Node b = new Node("b", 10);

  /** A machine with one meter, whose every step reads etcd afresh. */
  private final class Node {
    Member self;
    OptionalLong cap;
    Map<String, Long> held = new HashMap<>();
    Map<String, Long> wanted = Map.of();

    Node(String name, long cap) {
      this.self = new Member(name, name, "run", 1);
      this.cap = OptionalLong.of(cap);
    }

    LocalState local(long... amounts) {
      List<LocalState.Ask> asks = new ArrayList<>();
      for (long amount : amounts) {
        asks.add(new LocalState.Ask(asks.size(), Map.of("m", amount)));
      }
      return new LocalState(4, held, asks, wanted, Set.of("m"), meter -> cap);
    }

    RemoteState remote() {
      return RemoteState.of(etcd.view(), self.name(), local());
    }

    ChargeUpdate plan(long... amounts) {
      return ChargeUpdate.of(etcd.view(), self, local(amounts), remote(), Map.of());
    }

    boolean take(long amount) {
      ChargeUpdate update = plan(amount);
      boolean granted = !update.granted().isEmpty() && etcd.commit(update.transaction());
      if (granted) {
        held.merge("m", amount, Long::sum);
      }
      return granted;
    }

    void report(long amount) {
      held.put("m", amount);
      Transaction transaction = plan().transaction();
      assertThat(transaction == null || etcd.commit(transaction)).isTrue();
    }
  }

  @Test
  void grantsWhatFitsInOneTransactionAndRefusesTheRest() {
    a.report(4);
    ChargeUpdate update = b.plan(3, 4, 3);

    assertThat(update.granted()).containsExactly(0L, 2L);
    assertThat(update.refused()).containsExactly(1L);
    assertThat(etcd.commit(update.transaction())).isTrue();
    assertThat(a.remote().charged()).isEqualTo(Map.of("m", 6L));
  }

  @Test
  void racingGrantsConflictOnlyIfBothMightNotFit() {
    a.report(2);
    ChargeUpdate roomy = b.plan(2);
    assertThat(a.take(2)).isTrue();
    assertThat(etcd.commit(roomy.transaction())).isTrue();

    b.report(4);
    ChargeUpdate last = b.plan(2);
    assertThat(a.take(2)).isTrue();
    assertThat(etcd.commit(last.transaction())).isFalse();
  }

  @Test
  void aGrantWhoseOutcomeWasLostCannotLandAfterTheNextSession() {
    a.report(0);
    Transaction lost = a.plan(5).transaction();
    a.self = new Member("a", "a", "run", 2);
    a.report(0);

    assertThat(etcd.commit(lost)).isFalse();
  }

  @Test
  void theLowerCapHoldsAndBothMachinesSaySo() {
    b.cap = OptionalLong.of(3);
    a.report(0);
    b.report(0);

    assertThat(a.take(4)).isFalse();
    assertThat(a.take(3)).isTrue();
    assertThat(a.remote().disagreements())
        .containsExactly(new RemoteState.Disagreement("m", a.cap, "b", b.cap));
    assertThat(b.remote().disagreements())
        .containsExactly(new RemoteState.Disagreement("m", b.cap, "a", a.cap));
  }

  @Test
  void runningJobsAreCountedWhetherOrNotTheyFitOrHadACap() {
    a.cap = OptionalLong.empty();
    a.report(0);
    a.held.put("m", 12L);
    assertThat(a.plan().urgent()).isFalse();
    a.report(12);

    assertThat(b.take(1)).isFalse();
  }

  @Test
  void aSilentMachineKeepsItsChargesButNotItsPlaceInLine() {
    a.wanted = Map.of("m", 5L);
    a.report(6);
    assertThat(b.remote().takenOf("m")).isEqualTo(11);

    etcd.write(ModelEtcd.KEYS.presence("a"), null);

    assertThat(b.remote().takenOf("m")).isEqualTo(6);
    assertThat(b.remote().silent()).containsExactly("a");
  }

  @Test
  void aJobThatASilentMachineKeepsOutHoldsUpNobodyAndKeepsItsPlace() {
    Node c = new Node("c", 10);
    a.report(5);
    b.wanted = Map.of("m", 6L);
    b.report(0);
    assertThat(c.take(1)).isFalse();

    etcd.write(ModelEtcd.KEYS.presence("a"), null);
    assertThat(c.take(1)).isTrue();

    a.report(5);
    assertThat(c.take(1)).isFalse();
  }

  @Test
  void aBusyMachineLeavesFreedRoomToOneThatIsInLine() {
    a.report(10);
    b.wanted = Map.of("m", 6L);
    b.report(0);
    a.wanted = Map.of("m", 1L);
    a.report(5);
    assertThat(a.take(1)).isFalse();

    a.report(4);
    assertThat(b.take(6)).isTrue();
    assertThat(etcd.view().holdingsOf("b").wants()).isEmpty();
  }

  @Test
  void manyMetersAreReconciledInSeveralTransactions() {
    for (int i = 0; i < 100; i++) {
      a.held.put("user" + i, 1L);
    }
    a.report(1);
    assertThat(b.remote().charged()).hasSize(ChargeUpdate.MOST_GUARDS);
    a.report(1);

    assertThat(b.remote().charged()).isEqualTo(a.held);
  }

  @Test
  void aNameIsFreeOnlyOnceItsHolderIsSilentAndHoldsNothing() {
    Member stranger = new Member("a", "other", "run2", 2);
    Member successor = new Member("a", "a", "run3", 3);
    a.report(1);
    assertThat(stranger.rival(etcd.view(), false).orElseThrow()).contains("STARTD_NAME");
    assertThat(successor.rival(etcd.view(), false)).isEmpty();
    assertThat(successor.rival(etcd.view(), true)).as("a clone of the state").isPresent();

    etcd.write(ModelEtcd.KEYS.presence("a"), null);
    assertThat(stranger.rival(etcd.view(), false).orElseThrow()).contains("allot forget a");

    a.report(0);
    etcd.write(ModelEtcd.KEYS.presence("a"), null);
    assertThat(stranger.rival(etcd.view(), false)).isEmpty();
  }

  private Optional<Transaction> sweep() {
    return PoolMaintenance.deleteGuards(etcd.view(), "a", Long.MAX_VALUE);
  }

  @ParameterizedTest
  @ValueSource(longs = {2, 3})
  void aGrantFromBeforeAGuardWasDeletedCannotPassItsSuccessor(long late) {
    a.report(2);
    a.report(4);
    a.report(0);
    b.report(0);
    Transaction stale = b.plan(late).transaction();

    assertThat(etcd.commit(sweep().orElseThrow())).isTrue();
    assertThat(etcd.view().guards()).isEmpty();
    assertThat(a.take(late == 2 ? 2 : 10)).isTrue();

    assertThat(etcd.commit(stale)).isFalse();
  }

  @Test
  void aGuardStaysWhileItsMeterIsChargedOrAnOlderAgentCouldMissItsDeletion() {
    a.report(2);
    assertThat(sweep()).isEmpty();
    a.report(0);
    Transaction stale = sweep().orElseThrow();
    assertThat(b.take(2)).isTrue();
    assertThat(etcd.commit(stale)).isFalse();

    b.report(0);
    etcd.write(ModelEtcd.KEYS.holdings("old"), "[FormatVersion = 1]\n");
    assertThat(sweep()).isEmpty();
  }

  @Test
  void anotherMachinesDefaultCoversWhatThatMachineDoesNotName() {
    Map<String, Long> caps =
        Caps.lowest(
            List.of(
                Map.of("user/*/cpus", 2L, "user/corp_ana/cpus", 8L, "limit/db.*/count", 3L),
                Map.of("user/bo/cpus", 6L)));

    assertThat(Caps.of(caps, "user/CORP\\Ana/cpus")).hasValue(8);
    assertThat(Caps.of(caps, "user/bo/cpus")).hasValue(2);
    assertThat(Caps.of(caps, "user/cy/cpus")).hasValue(2);
    assertThat(Caps.of(caps, "limit/db.read/count")).hasValue(3);
    assertThat(Caps.of(caps, "limit/matlab/count")).isEmpty();
  }

  @Test
  void holdingsInANewerFormatAreAFault() {
    etcd.write(ModelEtcd.KEYS.holdings("b"), "[FormatVersion = 2]\n");

    assertThat(a.remote().fault()).contains("what b holds", "version 2", "upgrade");
  }
}
