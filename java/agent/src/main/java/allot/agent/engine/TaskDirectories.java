package allot.agent.engine;

import allot.agent.loop.Errors;
import allot.agent.state.JobRecord;
import allot.classad.ClassAd;
import allot.core.htcondor.JobFacts;
import allot.linux.scratch.SandboxDirectory;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The scratch directories that a pilot's tasks have in HTCondor's sandbox. */
public final class TaskDirectories implements JobHook {
  private static final Logger LOG = LoggerFactory.getLogger(TaskDirectories.class);

  public static Optional<SandboxDirectory> of(JobRecord record) {
    ClassAd ad = record.job().ad();
    return JobFacts.hasTaskDirectory(ad)
        ? Optional.of(
            new SandboxDirectory(
                JobFacts.pid(JobFacts.STARTER, ad),
                record.job().number(),
                record.requester().uid()))
        : Optional.empty();
  }

  @Override
  public void cleanUp(JobRecord record) {
    try {
      Optional<SandboxDirectory> directory = of(record);
      if (directory.isPresent()) {
        directory.get().remove();
      }
    } catch (IOException e) {
      LOG.warn(
          "job {} leaves files for HTCondor to remove: {}",
          record.job().number(),
          Errors.describe(e));
    }
  }
}
