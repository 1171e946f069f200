package allot.cli.slurm;

import allot.agent.protocol.Message;
import allot.classad.ClassAd;
import allot.classad.SyntaxException;
import allot.cli.client.AgentClient;
import allot.cli.client.Query;
import allot.cli.slurm.SlurmJob.State;
import allot.cli.view.AdView;
import allot.core.InputException;
import allot.core.Text;
import allot.core.job.JobSelector.Range;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds jobs in the queue and the history, each as it stands after its latest attempt. */
final class SlurmJobs {
  /** In the ad of a job that will run another again, the number of that one. */
  static final String REQUEUES = "SlurmRequeues";

  private static final String STARTS = "NumJobStarts";

  private final AgentClient agent;
  private final TreeMap<Long, SlurmJob> found = new TreeMap<>();
  private final Map<String, List<Integer>> arrays = new HashMap<>();
  private final Map<Long, String> requeued = new HashMap<>();
  private long oldestEnd = Long.MAX_VALUE;

  /** The queue comes first, so that a job which ends meanwhile is in the history. */
  private SlurmJobs() throws IOException {
    agent = AgentClient.find();
    Message queue = agent.askOrStart(Query.JOBS.message());
    if (queue.isYes("own_left_out")) {
      // A workflow engine takes a job that is not listed for one that has ended.
      throw new IOException(
          "you have more submissions than can be listed; submit many jobs as one array");
    }
    List<AdView> ads = Query.JOBS.ads(queue);
    ads.stream()
        .filter(ad -> ad.has(REQUEUES))
        .forEach(ad -> requeued.put(ad.number(REQUEUES), ad.text("Owner")));
    for (AdView ad : ads) {
      add(ad);
    }
  }

  static List<SlurmJob> queued() throws IOException {
    SlurmJobs jobs = new SlurmJobs();
    jobs.readHistory(0, all -> all.requeued.isEmpty());
    return jobs.found.values().stream().filter(job -> !job.state().hasEnded()).toList();
  }

  /** Those that have not ended, or have since that moment. */
  static List<SlurmJob> since(long moment) throws IOException {
    SlurmJobs jobs = new SlurmJobs();
    jobs.readHistory(0, all -> all.oldestEnd < moment);
    return jobs.found.values().stream()
        .filter(job -> !job.state().hasEnded() || job.ad().number("CompletionDate") >= moment)
        .toList();
  }

  /**
   * Those that {@code 12}, {@code 12_3} or {@code 12_[1-5]} mean. An array's number means it all.
   */
  static List<SlurmJob> withIds(List<String> ids) throws IOException, InputException {
    Map<Long, Predicate<SlurmJob>> wanted = new TreeMap<>();
    for (String id : ids) {
      if (!id.matches("\\d{1,17}(_[^.]+)?(\\.\\w+)?")) {
        throw new InputException("Invalid job id: " + Text.quoted(id));
      }
      String[] parts = id.replaceFirst("\\.\\w+$", "").split("_", 2);
      Set<Integer> tasks =
          parts.length == 1
              ? Set.of()
              : Set.copyOf(ArraySpec.parse(parts[1].replaceAll("[\\[\\]]", "")).indices());
      wanted.merge(
          Long.parseLong(parts[0]),
          job ->
              tasks.isEmpty() || job.indices().stream().anyMatch(i -> tasks.contains(i.intValue())),
          Predicate::or);
    }
    SlurmJobs jobs = new SlurmJobs();
    jobs.readHistory(
        wanted.keySet().stream().findFirst().orElse(0L),
        all -> wanted.keySet().stream().allMatch(all::isComplete));
    jobs.addEnded(wanted.keySet());
    return jobs.found.values().stream()
        .filter(
            job ->
                Stream.of(job.number(), job.arrayId())
                    .anyMatch(number -> wanted.getOrDefault(number, none -> false).test(job)))
        .toList();
  }

  /** The same, where each id must be known. */
  static List<SlurmJob> require(List<String> ids) throws IOException, InputException {
    List<SlurmJob> jobs = withIds(ids);
    requireAll(ids, jobs);
    return jobs;
  }

  static void requireAll(List<String> ids, List<SlurmJob> jobs) throws InputException {
    Set<String> known = new HashSet<>();
    jobs.forEach(job -> known.addAll(List.of("" + job.number(), "" + job.arrayId())));
    for (String id : ids) {
      if (!known.contains(id.replaceFirst("[_.].*", ""))) {
        throw new InputException("Invalid job id specified: " + id);
      }
    }
  }

  private boolean isComplete(long number) {
    SlurmJob job = found.get(number);
    if (job == null || job.indices().isEmpty() || job.arrayId() != number) {
      return job != null;
    }
    long size = job.ad().number(ArraySpec.SIZE);
    return size > 0 && found.subMap(number, number + size).size() == size;
  }

  private void readHistory(long fromNumber, Predicate<SlurmJobs> enough) throws IOException {
    Optional<String> next = Optional.empty();
    while (!enough.test(this)) {
      Message query = Message.fromClient("history").add("job", fromNumber + "-" + "9".repeat(18));
      next.ifPresent(place -> query.add("before", place));
      Message page = agent.askOrStart(query);
      for (AdView ad : intactAds(page)) {
        oldestEnd = Math.min(oldestEnd, ad.number("CompletionDate"));
        add(ad);
      }
      next = page.text("next");
      if (next.isEmpty()) {
        return;
      }
    }
  }

  /** The queue knows of ends that the history has dropped, never had, or is yet to hear of. */
  private void addEnded(Set<Long> numbers) throws IOException {
    Message query = Message.fromClient("query").add("what", "ended");
    for (long number : numbers) {
      SlurmJob job = found.get(number);
      long size = job == null ? 0 : job.indices().isEmpty() ? 1 : job.ad().number(ArraySpec.SIZE);
      query.add("job", number + "-" + (number + (size > 0 ? size : ArraySpec.MOST_TASKS) - 1));
    }
    for (AdView ad : Query.JOBS.ads(agent.askOrStart(query))) {
      long first = ad.number("ClusterId");
      found
          .subMap(first, true, Math.max(first, ad.number("LastClusterId")), true)
          .values()
          .removeIf(job -> job.state().hasEnded() && job.ad().number(STARTS) < ad.number(STARTS));
      add(ad);
    }
  }

  private static List<AdView> intactAds(Message page) {
    List<AdView> ads = new ArrayList<>();
    long now = Instant.now().getEpochSecond();
    for (String line : page.all("ad")) {
      try {
        ads.add(new AdView(ClassAd.parse(line), now));
      } catch (SyntaxException e) {
        System.err.println("allot: a damaged line of the history was skipped");
      }
    }
    return ads;
  }

  /** One ad may stand for many jobs of an array. */
  private void add(AdView ad) {
    if (ad.has(REQUEUES)) {
      return;
    }
    long first = ad.number("ClusterId");
    long last = Math.max(first, ad.number("LastClusterId"));
    long step =
        last == first
            ? 0
            : (ad.number("LastArrayIndex") - ad.number("ArrayIndex")) / (last - first);
    List<Integer> listed = arrays.computeIfAbsent(ad.text(ArraySpec.ATTRIBUTE), ArraySpec::listed);
    State state = State.of(ad);
    for (long number = first; number <= last; number++) {
      long position = number - ad.number("ArrayId");
      long index =
          position >= 0 && position < listed.size()
              ? listed.get((int) position)
              : ad.number("ArrayIndex") + step * (number - first);
      boolean waitsAgain = requeued.remove(number, ad.text("Owner")) && state.hasEnded();
      found.putIfAbsent(
          number,
          new SlurmJob(
              ad,
              number,
              ad.has("ArrayId") ? List.of(index) : List.of(),
              waitsAgain ? State.PENDING : state));
    }
  }

  /** With each run of an array's waiting tasks as one row. */
  static List<SlurmJob> collapsed(List<SlurmJob> jobs) {
    List<SlurmJob> rows = new ArrayList<>();
    for (SlurmJob job : jobs) {
      SlurmJob row = rows.isEmpty() ? null : rows.get(rows.size() - 1);
      if (row != null
          && row.arrayId() == job.arrayId()
          && row.state() == State.PENDING
          && job.state() == State.PENDING) {
        row.indices().addAll(job.indices());
      } else {
        rows.add(new SlurmJob(job.ad(), job.number(), new ArrayList<>(job.indices()), job.state()));
      }
    }
    return rows;
  }

  /** As JOBS. */
  static List<Range> numbers(List<SlurmJob> jobs) {
    List<Range> ranges = new ArrayList<>();
    for (SlurmJob job : jobs) {
      int end = ranges.size() - 1;
      if (end >= 0 && ranges.get(end).last() + 1 == job.number()) {
        ranges.set(end, new Range(ranges.get(end).first(), job.number()));
      } else {
        ranges.add(new Range(job.number(), job.number()));
      }
    }
    return ranges;
  }

  /** Those that meet the options with which squeue, sacct and scancel narrow a list. */
  static List<SlurmJob> narrowed(List<SlurmJob> jobs, SlurmOptions options, String stateOption)
      throws InputException {
    List<State> states = State.parse(options.list(stateOption));
    List<String> users = options.list("user");
    List<String> names = options.list("name");
    List<String> accounts = options.list("account");
    boolean own = options.has("me");
    return jobs.stream()
        .filter(job -> states.contains(job.state()) && (!own || job.isOwn()))
        .filter(job -> users.isEmpty() || users.contains(job.user()))
        .filter(job -> names.isEmpty() || names.contains(job.name()))
        .filter(job -> accounts.isEmpty() || accounts.contains(job.ad().text("AcctGroup")))
        .toList();
  }
}
