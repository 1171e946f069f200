package allot.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.resource.Amounts;
import allot.core.topology.CpuSet;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files under formats/ are what released versions wrote. They are never edited. */
class StoredFormatsTest {
  @TempDir Path state;

  private static String sample(String name) throws IOException {
    try (InputStream in = StoredFormatsTest.class.getResourceAsStream("/formats/" + name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Test
  void aRecordOfVersion1OpensWhole() throws IOException {
    JobRecord record = RecordFormat.read(sample("record-1"));
    assertThat(record.requester().uid()).isEqualTo(1000);
    assertThat(record.requester().supervisor()).isEqualTo(new ProcessId(4241, 98));
    assertThat(record.grant().claim().share().amounts())
        .isEqualTo(Amounts.of(2, 512, 1024).with("Port", 2));
    assertThat(record.grant().claim().share().idsOf("port")).containsExactly("a", "b");
    assertThat(Evaluator.attribute("Args", record.job().ad(), ClassAd.EMPTY, 0).string())
        .contains("two\nEnd\nUid = 0");
    assertThat(RecordFormat.write(record))
        .isEqualTo(
            sample("record-1")
                .replace("KillAt = 34000\n", "KillAt = 34000\nStopCause = \"time_limit\"\n"));
  }

  @Test
  void aShareOfACardComesBackAsAShare() throws IOException {
    JobRecord record = RecordFormat.read(sample("record-1-share"));
    assertThat(record.grant().claim().share().thousandthsOf("GPUs", "GPU-1a")).isEqualTo(250);
    assertThat(RecordFormat.write(record)).isEqualTo(sample("record-1-share"));
  }

  @Test
  void aWaitingJobInAnEngineComesBackTheSame() throws IOException {
    Origin engine =
        new Origin.InsideEngine(
            "a \"job\"", CpuSet.of(1, 5), Amounts.NONE.with("Memory", 64), List.of("0", "2"));
    JobRecord record =
        new JobRecord(
            new JobRecord.Requester("boot", 1, 2, "t", new ProcessId(3, 4), null),
            new Job(9, ClassAd.builder().put("Cmd", "größe\\").build(), engine),
            OptionalLong.of(12),
            OptionalLong.empty(),
            "too few \"Cpus\"",
            null,
            null);
    assertThat(RecordFormat.read(RecordFormat.write(record))).isEqualTo(record);
  }

  @Test
  void noPartOfARecordPassesForTheWhole() throws IOException {
    String whole = sample("record-1");
    for (int length = 0; length < whole.length(); length++) {
      String part = whole.substring(0, length);
      assertThatThrownBy(() -> RecordFormat.read(part)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void aDamagedRecordIsSetAsideAndItsNumberIsNotUsedAgain() throws IOException {
    Files.writeString(state.resolve("last-job"), sample("last-job-1"));
    try (RecordStore store = new RecordStore(state)) {
      assertThat(store.lastEnded()).isEqualTo(41);
      Files.writeString(state.resolve("records/7"), sample("record-1"));
      Files.writeString(state.resolve("records/50"), "FormatVersion = 1\nJob =");
      assertThat(store.readAll()).extracting(record -> record.job().number()).containsExactly(7L);
    }
    assertThat(state.resolve("records/50.damaged")).hasContent("FormatVersion = 1\nJob =");
    try (RecordStore store = new RecordStore(state)) {
      assertThat(store.lastEnded()).isEqualTo(50);
    }
  }

  @Test
  void aRecordUnderAnotherJobsNameCountsAsDamaged() throws IOException {
    try (RecordStore store = new RecordStore(state)) {
      Files.writeString(state.resolve("records/71"), sample("record-1"));
      Files.writeString(state.resolve("records/8.ended"), sample("record-1"));
      assertThat(store.readAll()).isEmpty();
      assertThat(store.readRetired()).isEmpty();
    }
  }

  @Test
  void aNewerRecordStopsTheAgentAndIsLeftAlone() throws IOException {
    try (RecordStore store = new RecordStore(state)) {
      Files.writeString(state.resolve("records/7"), "FormatVersion = 2\n");
      assertThatThrownBy(store::readAll).hasMessageContaining("version 2");
      assertThat(state.resolve("records/7")).exists();
    }
  }

  @Test
  void settingsOfVersion1OpenWhole() throws IOException {
    StoredSettings settings = new StoredSettings(state);
    Files.writeString(settings.file(), sample("settings-1"));
    Map<String, String> read = settings.read();
    assertThat(read).isEqualTo(Map.of("multicorerequest", "8", "Tag", "\"blue\""));
    settings.write(read);
    assertThat(settings.file()).hasContent(sample("settings-1"));
  }
}
