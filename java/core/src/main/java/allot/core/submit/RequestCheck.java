package allot.core.submit;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Expr;
import allot.classad.Exprs;
import allot.classad.Value;
import allot.core.InputException;
import allot.core.Text;
import allot.core.config.Words;
import allot.core.gpu.GpuShares;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks a whole request, once the later sources have overridden the earlier. */
final class RequestCheck {
  private RequestCheck() {}

  static void settle(JobAdBuilder builder, Resources resources, List<String> warnings)
      throws InputException {
    int resourcesLeft = resources.custom().size() + SubmitLimits.MAX_OTHER_RESOURCES;
    for (JobAdBuilder.Entry entry : builder.entries()) {
      String name = entry.name();
      if (name.length() > JobAdBuilder.REQUEST.length()
          && Words.startsWithIgnoreCase(name, JobAdBuilder.REQUEST)) {
        if (resourcesLeft-- == 0) {
          throw new InputException(
              entry.place(), "the request names too many resources; this machine has " + resources);
        }
        checkResource(entry, builder, resources, warnings);
      } else if (name.equalsIgnoreCase(JobAdBuilder.REQUIREMENTS)) {
        checkRequirements(entry);
      }
    }
    checkGpuMemory(builder, resources);
    settleTimeLimit(builder);
  }

  private static void checkGpuMemory(JobAdBuilder builder, Resources resources)
      throws InputException {
    JobAdBuilder.Entry size = builder.get(GpuShares.MEMORY);
    if (size == null) {
      return;
    }
    Value mib = constant(size.value());
    if (mib == null || mib.number().orElse(0) <= 0) {
      throw error(size, "is no amount of GPU memory; write a number of MiB, like 10240");
    }
    builder.put(GpuShares.MEMORY, mib, size.place());
    JobAdBuilder.Entry count = builder.get(JobAdBuilder.REQUEST + resources.gpus());
    Value cards = count == null ? null : constant(count.value());
    if (cards == null || cards.number().orElse(0) != 1) {
      throw size.place()
          .error(
              "a share by size is of one card, so ask for 1 GPU or leave -g out; for several cards"
                  + " of a size, write -g N -a 'gpus_minimum_memory = SIZE'");
    }
  }

  private static void checkResource(
      JobAdBuilder.Entry entry, JobAdBuilder builder, Resources resources, List<String> warnings)
      throws InputException {
    String tag = entry.name().substring(JobAdBuilder.REQUEST.length());
    Value amount = constant(entry.value());
    if (amount != null && amount.isUndefined()) {
      builder.remove(entry.name());
    } else if (tag.equalsIgnoreCase("Memory")) {
      checkAmount(entry, amount, Sizes.MAX_BYTES / Sizes.MIB, "512M");
    } else if (tag.equalsIgnoreCase("Disk")) {
      checkAmount(entry, amount, Sizes.MAX_BYTES / Sizes.KIB, "2G");
    } else if (tag.equalsIgnoreCase("Cpus") || resources.find(tag) != null) {
      checkAmount(entry, amount, SubmitLimits.MAX_COUNT, "2");
    } else {
      checkMissing(entry, tag, builder, resources, warnings);
    }
  }

  private static void checkAmount(
      JobAdBuilder.Entry entry, @Nullable Value amount, long most, String example)
      throws InputException {
    if (amount == null) {
      return;
    }
    double number = amount.number().orElse(Double.NaN);
    if (Double.isNaN(number)) {
      String quotes = amount instanceof Value.Str ? ", with no quotes" : "";
      throw error(entry, "is not a number; write one like " + example + quotes);
    }
    if (number < 0) {
      throw error(entry, "is negative; write an amount like " + example);
    }
    if (number > most) {
      throw error(entry, "is too large; the most is " + most);
    }
  }

  /** Asking for none of what the machine lacks is how one file serves several machines. */
  private static void checkMissing(
      JobAdBuilder.Entry entry,
      String tag,
      JobAdBuilder builder,
      Resources resources,
      List<String> warnings)
      throws InputException {
    Value amount = Evaluator.evaluate(entry.value(), builder.toAd(), ClassAd.EMPTY, 0);
    String meant = Vocabulary.requestMeant(tag, resources);
    boolean misspelt = !meant.isEmpty() && !Words.startsWithIgnoreCase(tag, "gpu");
    if (amount.number().isPresent() && !amount.isTrue() && !misspelt) {
      return;
    }
    String lack =
        "this machine has no resource " + Text.quoted(tag) + ", only " + resources + meant;
    if (amount.isTrue() || amount instanceof Value.Str) {
      throw entry.place().error(lack);
    }
    warnings.add(entry.place() + ": " + lack);
  }

  private static void checkRequirements(JobAdBuilder.Entry entry) throws InputException {
    if (constant(entry.value()) instanceof Value.Str) {
      throw error(entry, "is a string, which is never true; leave out the quotes around it");
    }
  }

  /** HTCondor's two commands for a time limit stand in for MaxRuntime; the shorter one counts. */
  private static void settleTimeLimit(JobAdBuilder builder) throws InputException {
    JobAdBuilder.Entry limit = builder.get(JobAdBuilder.MAX_RUNTIME);
    if (limit != null && Value.UNDEFINED.equals(constant(limit.value()))) {
      builder.remove(JobAdBuilder.MAX_RUNTIME);
    } else if (limit != null) {
      seconds(limit);
      return;
    }
    JobAdBuilder.Entry execute = builder.get(JobAd.EXECUTE_DURATION);
    JobAdBuilder.Entry job = builder.get(JobAd.JOB_DURATION);
    JobAdBuilder.Entry shorter = seconds(job) < seconds(execute) || execute == null ? job : execute;
    if (shorter != null) {
      builder.put(JobAdBuilder.MAX_RUNTIME, shorter.value(), shorter.place());
    }
  }

  /** Infinite where there is no limit, or it is not yet known. */
  private static double seconds(JobAdBuilder.@Nullable Entry limit) throws InputException {
    Value value = limit == null ? null : constant(limit.value());
    if (limit == null || value == null) {
      return Double.POSITIVE_INFINITY;
    }
    checkAmount(limit, value, Durations.MAX_SECONDS, "3600");
    if (!value.isTrue()) {
      throw error(limit, "leaves no time to run; write seconds, like 3600, or leave it out");
    }
    return value.number().orElseThrow();
  }

  /** Null if the value depends on the job, the slot or the time. */
  private static @Nullable Value constant(Expr expr) {
    if (expr instanceof Expr.Literal literal) {
      return literal.value();
    }
    if (!Exprs.references(expr).isEmpty()) {
      return null;
    }
    Value now = Evaluator.evaluate(expr, ClassAd.EMPTY, ClassAd.EMPTY, 0);
    Value later = Evaluator.evaluate(expr, ClassAd.EMPTY, ClassAd.EMPTY, Integer.MAX_VALUE);
    return now.equals(later) ? now : null;
  }

  private static InputException error(JobAdBuilder.Entry entry, String causeAndCure) {
    return new InputException(
        entry.place(),
        entry.name() + " = " + Text.quoted(entry.value().toString()) + " " + causeAndCure);
  }
}
