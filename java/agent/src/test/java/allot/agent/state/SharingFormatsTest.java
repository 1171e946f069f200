package allot.agent.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.gpu.Cards;
import allot.core.machine.OfflineList;
import allot.core.resource.Amounts;
import allot.core.schedule.Booking;
import allot.core.schedule.Calendar;
import allot.core.schedule.RecentUse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharingFormatsTest {
  @TempDir Path state;

  private String place(String name) throws IOException {
    return place(name, 1);
  }

  private String place(String name, int version) throws IOException {
    try (InputStream in = getClass().getResourceAsStream("/formats/" + name + "-" + version)) {
      return Files.readString(Files.write(state.resolve(name), in.readAllBytes()));
    }
  }

  @Test
  void aCalendarOfVersion1OpensWhole() throws IOException {
    String sample = place("calendar");
    StoredCalendar store = new StoredCalendar(state);
    assertThat(store.read().drain().orElseThrow().reason()).isEqualTo("new \"fans\"");
    assertThat(store.read().bookings().get(0).contents())
        .isEqualTo("4 CPUs, 1 GPUs, 1 GiB of memory");
    store.write(store.read());
    assertThat(state.resolve("calendar")).hasContent(sample.replace("Version = 1", "Version = 2"));

    Booking named = new Booking(9, "bo", false, Amounts.of(1, 1, 0), List.of("a", "b"), 1, 2);
    store.write(new Calendar(Optional.empty(), List.of(named), 9));
    assertThat(store.read().bookings()).containsExactly(named);

    Files.writeString(state.resolve("calendar"), sample.substring(0, 60));
    assertThatThrownBy(store::read)
        .hasMessageContainingAll("calendar", "cut short", "mend or move");
  }

  @Test
  void aRebootEndsAnXidButNotAnAdministratorsEntry() throws IOException {
    OfflineList.Target card = OfflineList.Target.card("GPU-1");
    OfflineList.Entry fan = new OfflineList.Entry(card, OfflineList.Cause.ADMINISTRATOR, "\"fan\"");
    OfflineList both = OfflineList.EMPTY.with(fan).after(Map.of("GPU-1", 79L), Cards.NONE);
    new StoredOffline(state, "this").write(both);

    assertThat(new StoredOffline(state, "this").read().entries())
        .hasSize(2)
        .isEqualTo(both.entries());
    assertThat(new StoredOffline(state, "next").read().entries()).containsExactly(fan);
  }

  @Test
  void recentUseOfVersion2KeepsTheLastRunTimes() throws IOException {
    String sample = place("recent-use", 2);
    StoredUse store = new StoredUse(state);
    StoredUse.Clock clock = new StoredUse.Clock("this", 1000);
    RecentUse use = store.read(clock);
    assertThat(use.users()).containsOnlyKeys("ana", "bo");
    assertThat(use.lastRuns()).isEqualTo(Map.of("bo", new RecentUse.LastRuns(30, 7200)));
    store.write(use, clock);
    assertThat(state.resolve("recent-use")).hasContent(sample);
  }

  @Test
  void recentUseOfVersion1OpensWholeAndDamageIsSetAside() throws IOException {
    String sample = place("recent-use");
    StoredUse store = new StoredUse(state);
    StoredUse.Clock clock = new StoredUse.Clock("this", 1000);
    RecentUse use = store.read(clock);
    assertThat(use.users()).isEqualTo(Map.of("ana", new RecentUse.Level(2.5, 1_800_000_000, 0)));
    store.write(use, clock);
    assertThat(store.read(clock)).isEqualTo(use);
    assertThat(store.read(new StoredUse.Clock("next", 9000))).isEqualTo(use);
    assertThat(store.read(new StoredUse.Clock("this", 9000)).of("ana").at())
        .as("the clock was set while no agent ran")
        .isEqualTo(1_800_008_000);

    Files.writeString(state.resolve("recent-use"), sample.substring(0, 30));
    assertThat(store.read(clock).users()).isEmpty();
    assertThat(state.resolve("recent-use.damaged")).hasContent(sample.substring(0, 30));
  }
}
