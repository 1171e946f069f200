package allot.core.machine;

import allot.classad.Expr;
import allot.core.ByName;
import allot.core.config.Words;
import allot.core.quota.Quotas;
import allot.core.submit.SubmitTemplates;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What the configuration says of the agent as a whole.
 *
 * @param execute the directory for scratch space, if the configuration names one
 * @param maxProcesses evaluated in the job's slot ad
 * @param defaultRequests by resource name; the job is MY, and the slot it is carved from TARGET
 * @param settable patterns of the names that {@code allot set} may change
 */
public record Settings(
    Enforcement enforcement,
    Optional<String> cgroupRoot,
    List<String> movableCgroups,
    List<String> administrators,
    Optional<String> execute,
    OptionalLong defaultMaxRuntimeSeconds,
    long killingTimeoutSeconds,
    Expr maxProcesses,
    boolean oomKillsWholeJob,
    Expr memoryFollowsUse,
    boolean deviceFence,
    Map<String, Expr> defaultRequests,
    List<String> threadVariables,
    long pollingIntervalSeconds,
    UserLimits userLimits,
    List<CronJob> cronJobs,
    List<String> settable,
    Quotas quotas,
    Ordering ordering,
    SubmitTemplates submitTemplates,
    List<SubmitRequirement> submitRequirements,
    ShortJobs shortJobs,
    LoginShare logins,
    Lending lending,
    Reporting reporting) {
  public Settings {
    movableCgroups = List.copyOf(movableCgroups);
    administrators = List.copyOf(administrators);
    defaultRequests = ByName.copyOf(defaultRequests);
    threadVariables = List.copyOf(threadVariables);
    cronJobs = List.copyOf(cronJobs);
    settable = List.copyOf(settable);
    submitRequirements = List.copyOf(submitRequirements);
  }

  public boolean isSettable(String name) {
    return Words.isName(name)
        && settable.stream().anyMatch(pattern -> Words.matches(pattern, name));
  }
}
