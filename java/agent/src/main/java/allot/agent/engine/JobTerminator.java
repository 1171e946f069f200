package allot.agent.engine;

import allot.agent.api.socket.Connection;
import allot.agent.protocol.ExitStatus;
import allot.agent.protocol.Message;
import allot.agent.state.JobRecord;
import allot.core.job.EndCause;
import allot.linux.enforce.Enclosure;
import allot.linux.enforce.FinalUsage;
import allot.linux.process.Pidfd;
import allot.linux.process.Self;
import allot.linux.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends jobs. A slot is free again only when its processes, its cgroup and its record are gone. */
final class JobTerminator {
  private static final Logger LOG = LoggerFactory.getLogger(JobTerminator.class);
  private static final int SIGTERM = 15;
  private static final int SIGCONT = 18;

  /** A slot that takes longer than this to empty is shown as stuck, and tried again and again. */
  private static final long STUCK_AFTER_MILLIS = 10_000;

  private static final long RETRY_MILLIS = 2000;
  private static final long LAST_CALL_MILLIS = 30_000;

  private final Services services;
  private final JobRegistry registry;
  private final GroupMemoryMonitor groupCaps;
  private final MemoryMonitor memory;
  private final Endings endings;
  private final Consumer<LiveJob> whenReleased;

  JobTerminator(
      Services services,
      JobRegistry registry,
      GroupMemoryMonitor groupCaps,
      MemoryMonitor memory,
      Consumer<LiveJob> whenReleased) {
    this.groupCaps = groupCaps;
    this.memory = memory;
    this.services = services;
    this.registry = registry;
    this.endings = new Endings(services, registry);
    this.whenReleased = whenReleased;
  }

  /** From now on the job ends when its first process or its wrapper does. */
  void follow(LiveJob job, @Nullable Pidfd process, @Nullable Pidfd supervisor) throws IOException {
    try {
      if (process != null) {
        job.process = new ProcessWatch(process);
        job.process.start(services.loop(), () -> end(job));
      }
      if (supervisor != null) {
        job.supervisor = new ProcessWatch(supervisor);
        job.supervisor.start(services.loop(), () -> wrapperExited(job));
      }
    } catch (IOException e) {
      registry.forget(job);
      throw e;
    }
  }

  private void wrapperExited(LiveJob job) {
    if (job.stage == LiveJob.Stage.ENDED) {
      sayFarewell(job);
    } else {
      end(job);
    }
  }

  /** Removes a job that has not started and has not been moved. Nothing is killed. */
  void withdraw(LiveJob job, int status, String message) {
    boolean booked = job.stage != LiveJob.Stage.WAITING;
    job.stage = LiveJob.Stage.ENDING;
    job.destroying = true;
    job.cancelTimers();
    if (!booked) {
      registry.release(job);
    }
    Message refusal = Message.refusal(status, message);
    job.refusal = refusal;
    JobRecord record = job.record;
    Runnable done =
        () -> {
          Connection client = job.takeClient();
          registry.release(job);
          job.stage = LiveJob.Stage.ENDED;
          endings.announce(job);
          if (client != null || job.process == null || job.process.hasExited()) {
            registry.forget(job);
          }
          if (client != null) {
            client.answer(refusal);
          }
          afterRelease(job);
        };
    job.executor.offload(
        () -> {
          removeStored(record);
          services.files().remove(job.number);
          return record;
        },
        removed -> done.run(),
        error -> {
          LOG.warn("job {} has left files behind: {}", job.number, JobMessages.cause(error));
          done.run();
        });
  }

  /** Asks a job to end with SIGTERM, and kills it when the grace has passed. */
  void stop(LiveJob job, EndCause cause, String message) {
    if (job.stage == LiveJob.Stage.WAITING) {
      job.endedBy = cause;
      withdraw(job, ExitStatus.REFUSED, message);
    } else if (condemn(job, cause, message, graceMillis())) {
      Enclosure enclosure = job.enclosure();
      background(
          job,
          () -> {
            enclosure.signalAll(SIGTERM);
            // A stopped process would never handle the signal.
            enclosure.signalAll(SIGCONT);
          });
      awaitGrace(job);
    }
  }

  /** Ends a job at once, for the reason given unless it has one already. */
  void kill(LiveJob job, EndCause cause, String message) {
    if (job.stage == LiveJob.Stage.WAITING) {
      withdraw(job, ExitStatus.REFUSED, message);
    } else {
      condemn(job, cause, message, 0);
      end(job);
    }
  }

  void awaitGrace(LiveJob job) {
    JobRecord.Stop stop = job.record.stop();
    if (stop != null) {
      job.setAlarm(services.loop().after(stop.killAt() - Self.bootMillis(), () -> end(job)));
    }
  }

  private long graceMillis() {
    return registry.machine().settings().killingTimeoutSeconds() * 1000;
  }

  private boolean condemn(LiveJob job, EndCause cause, String message, long graceMillis) {
    if (job.record.stop() != null || job.isEnding()) {
      return false;
    }
    LOG.info(message);
    OptionalLong status =
        switch (cause) {
          case TIME_LIMIT -> OptionalLong.of(ExitStatus.TIME_LIMIT);
          case MEMORY, MEMORY_SHORTAGE -> OptionalLong.of(ExitStatus.OUT_OF_MEMORY);
          default -> OptionalLong.empty();
        };
    JobRecord record =
        job.record.stopped(
            new JobRecord.Stop(cause, message, status, Self.bootMillis() + graceMillis));
    job.record = record;
    background(job, () -> services.records().write(record));
    Connection client = job.takeClient();
    if (client != null) {
      client.refuse(message);
    }
    return true;
  }

  /** Kills whatever is left of a job and of its sub-jobs, and then frees its slot. */
  void end(LiveJob job) {
    if (job.stage == LiveJob.Stage.WAITING) {
      withdraw(job, ExitStatus.REFUSED, "job " + job.number + " lost its wrapper or its slot");
      return;
    }
    if (job.stage == LiveJob.Stage.ENDED && job.refusal != null) {
      registry.forget(job);
    }
    if (job.isEnding()) {
      return;
    }
    if (job.parent != null && job.parent.isEnding()) {
      job.endedBy = EndCause.ENCLOSING_JOB;
    }
    job.endedAt = Self.bootMillis();
    job.stage = LiveJob.Stage.ENDING;
    job.cancelTimers();
    job.setAlarm(services.loop().after(STUCK_AFTER_MILLIS, () -> markStuck(job)));
    if (!job.children.isEmpty()) {
      // Its own processes must not wait for a sub-slot that may be stuck.
      Enclosure enclosure = job.enclosure();
      background(job, () -> enclosure.signalAll(Pidfd.SIGKILL));
      List.copyOf(job.children).forEach(this::end);
    }
    destroyIfChildless(job);
  }

  private void destroyIfChildless(LiveJob job) {
    if (job.stage == LiveJob.Stage.ENDING && !job.destroying && job.children.isEmpty()) {
      job.destroying = true;
      destroy(job);
    }
  }

  private void destroy(LiveJob job) {
    Enclosure enclosure = job.enclosure();
    JobRecord record = job.record;
    job.executor.offload(
        () -> {
          Optional<FinalUsage> remains = enclosure.destroy(STUCK_AFTER_MILLIS);
          if (remains.isPresent()) {
            groupCaps.countAround(record);
            memory.ended(job.number);
            removeStored(record);
          }
          return remains;
        },
        remains -> destroyed(job, remains),
        error -> {
          if (!job.stuck) {
            LOG.warn("job {} cannot be removed: {}", job.number, JobMessages.cause(error));
          }
          destroyed(job, Optional.empty());
        });
  }

  private void destroyed(LiveJob job, Optional<FinalUsage> remains) {
    if (remains.isEmpty()) {
      services.loop().after(RETRY_MILLIS, () -> destroy(job));
      return;
    }
    job.cancelTimers();
    JobMessages.noteRemains(job, remains.get());
    job.stage = LiveJob.Stage.ENDED;
    job.stuck = false;
    registry.release(job);
    awaitWrapper(job);
    sayFarewell(job);
    endings.announceSoon(job);
    afterRelease(job);
    String summary = JobMessages.summary(job);
    int uid = job.record.requester().uid();
    services.loop().detach(() -> tidyUp(job.number, uid, summary));
  }

  /**
   * A wrapper asks at once unless it is stopped. If it died just as its job called, the process
   * that inherited the job was taken for it, and that one never asks.
   */
  private void awaitWrapper(LiveJob job) {
    job.lastCall =
        services
            .loop()
            .after(
                LAST_CALL_MILLIS,
                () -> {
                  if (job.supervisor != null && job.supervisor.isStopped()) {
                    awaitWrapper(job);
                  } else {
                    job.heard = true;
                    sayFarewell(job);
                  }
                });
  }

  private void afterRelease(LiveJob job) {
    memory.released(job.number);
    groupCaps.released(job.record);
    if (job.parent != null) {
      destroyIfChildless(job.parent);
    }
    whenReleased.accept(job);
  }

  private void markStuck(LiveJob job) {
    job.stuck = true;
    LOG.warn(JobMessages.stuck(job));
    sayFarewell(job);
  }

  /** Answers the wrapper if it has asked, and forgets the job once nobody is left to ask. */
  void sayFarewell(LiveJob job) {
    Runnable farewell = job.farewell;
    job.farewell = null;
    if (farewell != null) {
      farewell.run();
      job.heard = true;
    }
    if (job.stage == LiveJob.Stage.ENDED
        && (job.heard || job.supervisor == null || job.supervisor.hasExited())) {
      Connection client = job.takeClient();
      if (client != null) {
        client.close();
      }
      endings.announce(job);
      registry.forget(job);
    }
  }

  /** Runs on a worker. The record goes last, so that a crash leaves the rest to the next agent. */
  void removeStored(JobRecord record) throws IOException {
    JobRecord.Grant grant = record.grant();
    if (grant != null && grant.scratch() != null) {
      try {
        new Scratch(Path.of(grant.scratch())).remove();
      } catch (IOException e) {
        LOG.warn("cannot remove {}: {}", grant.scratch(), JobMessages.cause(e));
      }
    }
    services.records().retire(record.job().number());
    if (!record.requester().bootId().equals(services.bootId())) {
      // Only adoption meets one, and that is before the loop runs.
      endings.announceUnseen(record);
    }
  }

  private void tidyUp(long number, int uid, String summary) {
    JobMessages.JOB_LOG.info(summary);
    try {
      services.files().retire(number, uid);
    } catch (IOException e) {
      LOG.warn("job {} has left files behind: {}", number, JobMessages.cause(e));
    }
  }

  /** A step whose failure is only logged, because the kill that follows it is what counts. */
  interface Step {
    void run() throws IOException;
  }

  private void background(LiveJob job, Step step) {
    job.executor.offload(
        () -> {
          step.run();
          return job;
        },
        done -> {},
        error -> LOG.warn("while ending job {}: {}", job.number, JobMessages.cause(error)));
  }
}
