package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.SyntaxException;
import allot.core.InputException;
import allot.core.Place;
import allot.core.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which jobs a command is about. A job must meet every part that is given.
 *
 * @param ranges ascending and apart; empty for any number
 * @param own only the caller's jobs, whom the agent names through {@link #askedBy}
 */
public record JobSelector(
    List<Range> ranges,
    Optional<String> name,
    Optional<String> user,
    boolean own,
    boolean failed,
    List<Expr> constraints) {
  public static final JobSelector ANY = of(List.of());

  /** Job numbers, both ends included. */
  public record Range(long first, long last) {
    /** HTCondor's users write job 12 as 12.0. */
    private static final Pattern FORM = Pattern.compile("([0-9]{1,18})(?:\\.0|-([0-9]{1,18}))?");

    public static Range parse(String text) throws InputException {
      Matcher match = FORM.matcher(text.strip());
      if (!match.matches()) {
        throw new InputException(
            Text.quoted(text)
                + " is not a job's number, nor a range such as 12-20; "
                + (text.matches("\\p{Alpha}.*")
                    ? "put --name before a job's name, or --user before a user's"
                    : "`allot queue` has them in its first column"));
      }
      long first = Long.parseLong(match.group(1));
      long last = match.group(2) == null ? first : Long.parseLong(match.group(2));
      if (last < first) {
        throw new InputException(
            "the range " + first + "-" + last + " runs backwards; write " + last + "-" + first);
      }
      return new Range(first, last);
    }

    @Override
    public String toString() {
      return first == last ? Long.toString(first) : first + "-" + last;
    }
  }

  public JobSelector {
    ranges = merged(ranges);
    constraints = List.copyOf(constraints);
  }

  public static JobSelector of(List<Range> ranges) {
    return new JobSelector(ranges, Optional.empty(), Optional.empty(), false, false, List.of());
  }

  private static List<Range> merged(List<Range> ranges) {
    List<Range> merged = new ArrayList<>();
    for (Range next : ranges.stream().sorted(Comparator.comparingLong(Range::first)).toList()) {
      int end = merged.size() - 1;
      if (end >= 0 && next.first() <= merged.get(end).last()) {
        Range last = merged.get(end);
        merged.set(end, new Range(last.first(), Math.max(last.last(), next.last())));
      } else {
        merged.add(next);
      }
    }
    return List.copyOf(merged);
  }

  /** Reads a message's fields, as in {@code JobSelector.read(message::all)}. */
  public static JobSelector read(Function<String, List<String>> fields) throws InputException {
    List<Range> ranges = new ArrayList<>();
    for (String text : fields.apply("job")) {
      ranges.add(Range.parse(text));
    }
    List<Expr> constraints = new ArrayList<>();
    for (String text : fields.apply("constraint")) {
      try {
        constraints.add(Expr.parse(text));
      } catch (SyntaxException e) {
        throw Place.of("--constraint " + Text.quoted(text)).error(String.valueOf(e.getMessage()));
      }
    }
    return new JobSelector(
        ranges,
        fields.apply("name").stream().findFirst(),
        fields.apply("user").stream().findFirst(),
        fields.apply("own").contains("yes"),
        fields.apply("failed").contains("yes"),
        constraints);
  }

  /** Writes a message's fields, as in {@code selector.writeTo(message::add)}. */
  public void writeTo(BiConsumer<String, String> fields) {
    ranges.forEach(range -> fields.accept("job", range.toString()));
    name.ifPresent(text -> fields.accept("name", text));
    user.ifPresent(text -> fields.accept("user", text));
    if (own) {
      fields.accept("own", "yes");
    }
    if (failed) {
      fields.accept("failed", "yes");
    }
    constraints.forEach(constraint -> fields.accept("constraint", constraint.toString()));
  }

  /** For a listing: puts the caller's name in place of {@link #own}. */
  public JobSelector askedBy(String caller) {
    return own
        ? new JobSelector(ranges, name, Optional.of(caller), false, failed, constraints)
        : this;
  }

  /** For a change: it reaches another user's job only by that job's number or user's name. */
  public JobSelector changedBy(String caller) {
    boolean onlyOwn = own || (ranges.isEmpty() && user.isEmpty());
    return new JobSelector(ranges, name, user, onlyOwn, failed, constraints).askedBy(caller);
  }

  /** Whether a job's number alone decides. */
  public boolean isByNumber() {
    return equals(of(ranges));
  }

  public boolean hasNumber(long number) {
    return hasNumberIn(new Range(number, number));
  }

  public boolean hasNumberIn(Range numbers) {
    Comparator<Range> equalIfOverlapping =
        (one, other) -> one.last() < other.first() ? -1 : one.first() > other.last() ? 1 : 0;
    return ranges.isEmpty() || Collections.binarySearch(ranges, numbers, equalIfOverlapping) >= 0;
  }

  /** Give it the ad as the caller may see it, or a constraint could probe what is private. */
  public boolean matches(ClassAd job, long now) {
    long number =
        (long) Evaluator.attribute("ClusterId", job, ClassAd.EMPTY, now).number().orElse(0);
    return hasNumber(number) && matchesApartFromNumber(job, now);
  }

  public boolean matchesApartFromNumber(ClassAd job, long now) {
    return !own
        && user.map(JobAds.owner(job)::equals).orElse(true)
        && name.map(wanted -> wanted.equals(nameOf(job))).orElse(true)
        && (!failed || hasFailed(job))
        && constraints.stream()
            .allMatch(each -> Evaluator.evaluate(each, job, ClassAd.EMPTY, now).isTrue());
  }

  /** The name that a job was given, or else its program's. */
  public static String nameOf(ClassAd job) {
    String name = text("JobBatchName", job);
    String program = text("Cmd", job);
    return name.isEmpty() ? program.substring(program.lastIndexOf('/') + 1) : name;
  }

  /** Whether it has ended other than by exiting with 0. {@code allot exec} leaves no status. */
  public static boolean hasFailed(ClassAd job) {
    String cause = text("EndCause", job);
    if (cause.equals(EndCause.EXITED.word())) {
      return Evaluator.attribute("ExitCode", job, ClassAd.EMPTY, 0).isTrue();
    }
    if (cause.equals(EndCause.ENDED.word())) {
      return Evaluator.attribute("OutOfMemory", job, ClassAd.EMPTY, 0).isTrue();
    }
    return !cause.isEmpty();
  }

  private static String text(String attribute, ClassAd job) {
    return Evaluator.attribute(attribute, job, ClassAd.EMPTY, 0).string().orElse("");
  }
}
