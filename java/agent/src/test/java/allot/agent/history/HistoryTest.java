package allot.agent.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.agent.engine.FinishedJob;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.agent.state.RecordStore;
import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.job.EndCause;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.job.Privacy.Viewer;
import allot.core.lifecycle.StopReason;
import allot.core.machine.Reporting;
import allot.linux.process.ProcessId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  @TempDir Path state;
  private RecordStore store;
  private History history;
  private Path first;

  @BeforeEach
  void open() throws IOException {
    store = new RecordStore(state);
    history = new History(state, store, new Reporting(0, 2, Optional.empty()), "n1", 9);
    first = state.resolve("history/1");
  }

  @AfterEach
  void close() throws IOException {
    history.close();
    store.close();
  }

  private static JobRecord record(long number, String owner, ClassAd.Builder more) {
    ClassAd ad = more.put("ClusterId", number).put("Owner", owner).put("QDate", 5L).build();
    return new JobRecord(
        new JobRecord.Requester("boot", 1, 1, "t", new ProcessId(3, 4), null),
        new Job(number, ad, Origin.ANYWHERE),
        OptionalLong.empty(),
        OptionalLong.empty(),
        null,
        null,
        null);
  }

  private JobRecord retire(JobRecord record) throws IOException {
    store.write(record);
    store.retire(record.job().number());
    return record;
  }

  private void end(JobRecord record) {
    StopReason stop = new StopReason(EndCause.CANCELLED, "no", OptionalLong.empty(), 0, 0);
    history.ended(FinishedJob.unseen(record.stopped(stop), null, "n1", 9));
  }

  private void end(long number) throws IOException {
    end(retire(record(number, "ana", ClassAd.builder())));
  }

  private List<ClassAd> read(String... fields) throws Exception {
    List<ClassAd> ads = new ArrayList<>();
    Optional<String> next = Optional.empty();
    do {
      Message query = new Message("history");
      for (int i = 0; i < fields.length; i += 2) {
        query.add(fields[i], fields[i + 1]);
      }
      next.ifPresent(place -> query.add("before", place));
      Message page = history.page(query, new Viewer("root", true));
      assertThat(page.encode().length).isLessThan(2 << 20);
      for (String line : page.all("ad")) {
        ads.add(ClassAd.parse(line));
      }
      next = page.text("next");
    } while (next.isPresent());
    return ads;
  }

  private static Value value(ClassAd ad, String name) {
    return Evaluator.attribute(name, ad, ClassAd.EMPTY, 0);
  }

  private List<Long> numbers(String... fields) throws Exception {
    return read(fields).stream().map(ad -> ((Value.Int) value(ad, "ClusterId")).value()).toList();
  }

  @Test
  void aHistoryOfVersion1OpensWholeAndIsAddedTo() throws Exception {
    close();
    Files.createDirectories(first.getParent());
    try (InputStream in = getClass().getResourceAsStream("/formats/history-1")) {
      Files.copy(in, first);
    }
    open();
    end(3);

    assertThat(numbers()).containsExactly(3L, 2L, 1L);
    assertThat(value(read("job", "2").get(0), "EndCause").string()).contains("memory");
  }

  @Test
  void anAttemptThatWasLeftUnrecordedIsNotTakenForAnEarlierOne() throws Exception {
    end(retire(record(1, "ana", ClassAd.builder().put("NumJobStarts", 1L))));
    assertThat(numbers()).containsExactly(1L);
    retire(record(1, "ana", ClassAd.builder().put("NumJobStarts", 1L)));
    close();
    open();
    assertThat(numbers()).containsExactly(1L);
    retire(record(1, "ana", ClassAd.builder().put("NumJobStarts", 2L)));
    close();
    open();

    assertThat(numbers("job", "1")).containsExactly(1L, 1L);
  }

  @Test
  void whereverTheFileIsCutEachJobIsRecordedOnce() throws Exception {
    end(1);
    end(2);
    close();
    byte[] whole = Files.readAllBytes(first);
    int second = new String(whole, UTF_8).indexOf("[ ClusterId = 2");
    for (int length :
        new int[] {0, 7, 18, 30, second, second + 20, whole.length - 1, whole.length}) {
      Files.write(first, Arrays.copyOf(whole, length));
      try (RecordStore left = new RecordStore(state)) {
        for (long job = length > second ? 2 : 1; job <= 2; job++) {
          left.write(record(job, "ana", ClassAd.builder()));
          left.retire(job);
        }
      }
      open();
      assertThat(numbers()).as("cut at %d", length).containsExactly(2L, 1L);
      assertThat(state.resolve("records")).isEmptyDirectory();
      close();
    }
    open();
  }

  @Test
  void recordsWaitOutAFileThatCannotBeWritten() throws Exception {
    Files.createDirectories(first);
    end(1);
    end(2);
    assertThat(numbers()).containsExactly(2L, 1L);
    assertThat(history.faults()).singleElement().asString().contains("cannot write the history");
    assertThat(state.resolve("records/1.ended")).exists();

    Files.delete(first);
    assertThat(numbers()).containsExactly(2L, 1L);
    close();
    open();
    assertThat(numbers()).containsExactly(2L, 1L);
    assertThat(state.resolve("records")).isEmptyDirectory();
  }

  @Test
  void aHistoryLargerThanAPageComesBackInOrderAcrossRotations() throws Exception {
    history.configure(new Reporting(1_500_000, 9, Optional.empty()));
    for (long job = 1; job <= 400; job++) {
      String owner = job % 100 == 0 ? "an" : "ana";
      end(record(job, owner, ClassAd.builder().put("Args", "é".repeat(5000))));
    }
    List<Long> all = LongStream.rangeClosed(1, 400).map(job -> 401 - job).boxed().toList();

    assertThat(numbers()).isEqualTo(all);
    assertThat(numbers("limit", "77")).isEqualTo(all);
    assertThat(numbers("user", "an")).containsExactly(400L, 300L, 200L, 100L);
    assertThat(numbers("job", "4", "job", "399")).containsExactly(399L, 4L);
    assertThat(state.resolve("history/3")).exists();
  }

  @Test
  void onlySoManyRotatedFilesStay() throws Exception {
    history.configure(new Reporting(1, 2, Optional.empty()));
    for (long job = 1; job <= 6; job++) {
      end(job);
    }
    assertThat(numbers()).containsExactly(6L, 5L, 4L);
  }

  @Test
  void aFileRemovedUnderTheAgentIsReplaced() throws Exception {
    end(1);
    assertThat(numbers()).containsExactly(1L);
    Files.delete(first);
    end(2);
    assertThat(numbers()).containsExactly(2L);
  }

  @Test
  void aLongRunOfZerosHidesNoOtherRecord() throws Exception {
    end(1);
    close();
    Files.write(first, new byte[3 << 20], StandardOpenOption.APPEND);
    Files.writeString(first, "\n", StandardOpenOption.APPEND);
    open();
    end(2);
    assertThat(numbers()).containsExactly(2L, 1L);
  }

  @Test
  void aNewerFileStopsTheAgentAndIsLeftAlone() throws Exception {
    Files.createDirectories(first.getParent());
    Files.writeString(first, "FormatVersion = 2\nsomething");
    assertThatThrownBy(
            () -> new History(state, store, new Reporting(0, 2, Optional.empty()), "", 9))
        .hasMessageContaining("version 2");
    assertThat(first).hasContent("FormatVersion = 2\nsomething");
  }

  @Test
  void aRequestCanNeitherForgeNorSwellItsRecord() throws Exception {
    String text = "\" ]\n[ ClusterId = 9; Owner = \"root\" ]\r\u001b[2J";
    end(
        record(
            1,
            "ana",
            ClassAd.builder()
                .put("Args", text)
                .put("exitcode", 0L)
                .put("EndCause", "exited")
                .put("AssignedGPUs", "GPU-1")
                .put("Huge", "x".repeat(200_000))));

    ClassAd ad = read().get(0);
    assertThat(numbers()).containsExactly(1L);
    assertThat(value(ad, "Args").string()).contains(text);
    assertThat(value(ad, "EndCause").string()).contains("cancelled");
    assertThat(ad.names()).doesNotContain("exitcode", "AssignedGPUs", "Huge");
    assertThat(value(ad, "OmittedAttributes")).isEqualTo(Value.of(1));
  }
}
