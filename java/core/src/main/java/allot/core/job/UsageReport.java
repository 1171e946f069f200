package allot.core.job;

import allot.classad.ClassAd;
import allot.classad.Evaluator;
import allot.classad.Value;
import allot.core.resource.Amounts;
import allot.core.resource.Quantities;
import allot.core.submit.Durations;
import allot.core.submit.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What {@code run --usage} says of a job's final ad: what it used, and what to ask for. */
public final class UsageReport {
  private static final double MEMORY_MARGIN = 1.25;
  private static final long LEAST_MEMORY_MIB = 32;
  private static final double CPU_MARGIN = 1.1;
  private static final double TIME_MARGIN = 1.5;

  /** In a shorter run, start-up and exit distort the CPU average. */
  private static final double TELLING_SECONDS = 1;

  private final ClassAd ad;
  private final long cpus;
  private final long limitMib;
  private final double seconds;

  private final long knownPeakMib;

  private UsageReport(ClassAd ad, long knownPeakMib) {
    this.knownPeakMib = knownPeakMib;
    this.ad = ad;
    this.cpus = (long) number("CpusProvisioned");
    this.limitMib = (long) number("MemoryProvisioned");
    this.seconds = number("RemoteWallClockTime");
  }

  /** The advice is never below {@code knownPeakMib}, a peak that the job's samples may not show. */
  public static List<String> of(ClassAd finalAd, long knownPeakMib) {
    return new UsageReport(finalAd, knownPeakMib).lines();
  }

  private List<String> lines() {
    List<String> lines = new ArrayList<>();
    long waited = (long) number("WaitTime");
    String ran = has("RemoteWallClockTime") ? " ran " + duration(seconds) : " ran";
    String slot = value("RemoteHost").string().orElse("").split("@", -1)[0];
    String after = waited > 1 ? ", after waiting " + Durations.format(waited) : "";
    lines.add("job " + (long) number("ClusterId") + ran + " in " + slot + after);
    String cpu = String.format(Locale.ROOT, "%.2f", number("CpusUsage"));
    lines.add(
        "  CPU     %s, on average %s of its %s"
            .formatted(
                duration(number("RemoteUserCpu")), cpu, Quantities.phrase(Amounts.CPUS, cpus)));
    lines.add("  memory  " + memory());
    String gpuMemory = "at most " + mib("GPUsMemoryUsage") + " of GPU memory";
    if (has("GPUsAverageUsage")) {
      String busy = String.format(Locale.ROOT, "%.0f%%", 100 * number("GPUsAverageUsage"));
      lines.add("  GPU     on average " + busy + " of a card, and " + gpuMemory);
    } else if (has("GPUsMemoryUsage")) {
      lines.add("  GPU     " + gpuMemory);
    }
    lines.add(advice());
    return lines;
  }

  private String memory() {
    if (!has("MemoryUsage")) {
      return "not measured: the job ended before the first count";
    }
    String cache =
        (long) number("CacheUsage") > 0
            ? ", not counting " + mib("CacheUsage") + " of file cache"
            : "";
    return "at most " + mib("MemoryUsage") + " of its " + Sizes.formatMib(limitMib) + cache;
  }

  /** A job that was cut short has not shown what it needs, except that it is more. */
  private String advice() {
    String cause = value("EndCause").string().orElse("");
    if (value("MemoryShortage").isTrue()) {
      return "its request was not at fault: memory ran out around it, so run it again as it is";
    }
    if (value("OutOfMemory").isTrue()) {
      return "next time, ask for more memory: " + Quantities.option(Amounts.MEMORY, 2 * limitMib);
    }
    if (cause.equals(EndCause.TIME_LIMIT.word())) {
      return "next time, ask for more time: " + timeOption(2 * number(JobAds.MAX_RUNTIME));
    }
    if (!cause.equals(EndCause.EXITED.word()) || number("ExitCode") != 0) {
      return "it did not succeed, so a whole run may need more";
    }
    String cpu = Quantities.option(Amounts.CPUS, enoughCpus());
    String memory = Quantities.option(Amounts.MEMORY, enoughMemoryMib());
    return "next time, ask for: " + cpu + " " + memory + " " + timeOption(TIME_MARGIN * seconds);
  }

  private long enoughCpus() {
    long wanted = (long) Math.ceil(CPU_MARGIN * number("CpusUsage"));
    return seconds < TELLING_SECONDS ? cpus : Math.max(1, Math.min(cpus, wanted));
  }

  private long enoughMemoryMib() {
    if (!has("MemoryUsage") && knownPeakMib <= limitMib) {
      return limitMib;
    }
    long needed =
        (long) Math.ceil(MEMORY_MARGIN * Math.max((double) knownPeakMib, number("MemoryUsage")));
    // Four to eight steps to a power of two give round sizes, and add at most a quarter.
    long step = Math.max(LEAST_MEMORY_MIB, Long.highestOneBit(needed) / 4);
    long round = roundUp(needed, step);
    return needed <= limitMib ? Math.min(round, limitMib) : round;
  }

  private static String timeOption(double seconds) {
    long step = seconds <= 600 ? 60 : seconds <= 3600 ? 300 : seconds <= 6 * 3600 ? 1800 : 3600;
    long minutes = roundUp((long) Math.ceil(seconds), step) / 60;
    return "-t " + (minutes % 60 == 0 ? minutes / 60 + "h" : minutes + "m");
  }

  private static long roundUp(long amount, long step) {
    return Math.max(1, (amount + step - 1) / step) * step;
  }

  /** Hundredths of a second below a minute, and whole seconds from there. */
  public static String duration(double seconds) {
    return seconds < 60
        ? String.format(Locale.ROOT, "%.2fs", seconds)
        : Durations.format(Math.round(seconds));
  }

  private boolean has(String name) {
    return ad.lookup(name) != null;
  }

  private Value value(String name) {
    return Evaluator.attribute(name, ad, ClassAd.EMPTY, 0);
  }

  private String mib(String name) {
    return Sizes.formatMib((long) number(name));
  }

  private double number(String name) {
    return value(name).number().orElse(0);
  }
}
