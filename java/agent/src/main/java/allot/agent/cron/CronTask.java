package allot.agent.cron;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import allot.agent.setup.Script;
import allot.core.InputException;
import allot.core.Text;
import allot.core.machine.CronAds.Report;
import allot.core.machine.CronJob;
import allot.core.machine.CronJob.Mode;
import allot.core.machine.CronOutput;
import allot.core.submit.Durations;
import allot.linux.process.Self;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cron script's schedule, and the ads that it has printed. */
final class CronTask {
  /** The most ads, each with its own tag, that one script may keep. */
  static final int MOST_TAGS = 256;

  private static final Logger LOG = LoggerFactory.getLogger(CronTask.class);
  private static final int MOST_WARNINGS = 20;

  /** The pause after each piece of output, which bounds how often a script can wake the agent. */
  private static final long PAUSE_MILLIS = 50;

  private final CronJob job;
  private final Runnable onChange;
  private final Thread thread;
  private final Semaphore demand = new Semaphore(0);

  // Only this task's thread uses these two.
  private final Map<String, Report> byTag = new LinkedHashMap<>();
  private final Set<String> warnings = new HashSet<>();

  private volatile List<Report> reports;

  CronTask(CronJob job, List<Report> inherited, Runnable onChange) {
    this.job = job;
    this.reports = inherited;
    this.onChange = onChange;
    this.thread = Self.daemon("cron-" + job.name(), this::followSchedule);
  }

  CronJob job() {
    return job;
  }

  List<Report> reports() {
    return reports;
  }

  void start(boolean onReload) {
    if (job.mode() != Mode.ON_DEMAND || onReload) {
      demand.release();
    }
    thread.start();
  }

  void reloaded() {
    if (job.mode() == Mode.ON_DEMAND || (job.mode() == Mode.ONE_SHOT && job.rerunOnReload())) {
      demand.release();
    }
  }

  void stop() {
    thread.interrupt();
  }

  void awaitEnd(long millis) {
    try {
      thread.join(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void followSchedule() {
    long period = SECONDS.toNanos(Math.max(1, job.periodSeconds()));
    try {
      demand.acquire();
      while (true) {
        long start = System.nanoTime();
        boolean killedOnTime = !run(start) && job.kill();
        long elapsed = System.nanoTime() - start;
        switch (job.mode()) {
          case PERIODIC ->
              NANOSECONDS.sleep(killedOnTime ? period - elapsed : period - elapsed % period);
          case WAIT_FOR_EXIT -> NANOSECONDS.sleep(period);
          case ONE_SHOT, ON_DEMAND -> {
            demand.acquire();
            demand.drainPermits();
          }
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  /** Whether the script ran to its end. If not, what it last said can no longer be trusted. */
  private boolean run(long start) throws InterruptedException {
    long seconds = job.timeoutSeconds().orElse(Durations.MAX_SECONDS);
    if (job.mode() == Mode.PERIODIC && job.kill()) {
      seconds = Math.min(seconds, job.periodSeconds());
    }
    long deadline = start + SECONDS.toNanos(seconds);
    String failure;
    try (Script script = Script.start(job.command(), job.environment(), job.directory())) {
      CronOutput output = new CronOutput(job, this::warnOnce);
      readLines(script, output, deadline);
      int status = script.exitStatus(deadline);
      keep(output.finish());
      publish();
      if (status != 0) {
        warnOnce(("it ended with status " + status + " " + script.lastError()).strip());
      }
      return true;
    } catch (TimeoutException e) {
      failure = "it was killed after " + Durations.format(seconds);
    } catch (IOException | InputException e) {
      failure = Text.printable(String.valueOf(e.getMessage()));
    }
    warnOnce(failure + "; its attributes are withdrawn");
    byTag.clear();
    publish();
    return false;
  }

  private void readLines(Script script, CronOutput output, long deadline)
      throws InterruptedException, TimeoutException, InputException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (byte[] chunk = script.read(deadline); chunk.length > 0; chunk = script.read(deadline)) {
      boolean endedAnAd = false;
      for (byte b : chunk) {
        if (b != '\n') {
          line.write(b);
        }
        // No character takes more than four bytes, so a line cut here is refused as too long.
        if (b == '\n' || line.size() > 4 * CronOutput.AD_CHARACTERS) {
          endedAnAd |= keep(output.accept(line.toString(UTF_8)));
          line.reset();
        }
      }
      if (endedAnAd) {
        publish();
        MILLISECONDS.sleep(PAUSE_MILLIS);
      }
    }
    if (line.size() > 0) {
      keep(output.accept(line.toString(UTF_8)));
    }
  }

  private boolean keep(Optional<Report> report) throws InputException {
    report.ifPresent(ad -> byTag.put(ad.tag(), ad));
    if (byTag.size() > MOST_TAGS) {
      throw new InputException("it printed ads with more than " + MOST_TAGS + " tags; reuse them");
    }
    return report.isPresent();
  }

  private void publish() {
    reports = List.copyOf(byTag.values());
    onChange.run();
  }

  /** A fault that comes back at every run is logged once. */
  private void warnOnce(String message) {
    if (warnings.size() < MOST_WARNINGS && warnings.add(message)) {
      LOG.warn("cron job {}: {}", job.name(), message);
    }
  }
}
