package allot.core.schedule;

import allot.classad.Allowance;
import allot.classad.ClassAd;
import allot.core.InputException;
import allot.core.Text;
import allot.core.job.Job;
import allot.core.job.Origin;
import allot.core.machine.SubmitRequirement;
import allot.core.match.Clause;
import allot.core.slot.Allocations;
import java.util.ArrayList;
import java.util.List;

/** Applies SUBMIT_REQUIREMENT_* to a request that is being taken in or changed. */
public final class SubmitRequirements {
  private SubmitRequirements() {}

  /**
   * Returns the warnings for the job's owner. A sub-job is not checked, since its parent was.
   *
   * @throws InputException with the reason of the first requirement that refuses the job
   */
  public static List<String> check(Job job, Allocations allocations, long now)
      throws InputException {
    List<SubmitRequirement> requirements = allocations.machine().settings().submitRequirements();
    if (requirements.isEmpty() || job.origin() instanceof Origin.InsideJob) {
      return List.of();
    }
    // A request such as TARGET.GPUs must not pass only because the machine is full just now.
    Admission empty = new Admission(allocations.emptied(), job.origin(), now);
    ClassAd sized = empty.sized(job);
    ClassAd machine = allocations.machine().partitions().get(0).inherited();
    List<String> warnings = new ArrayList<>();
    Allowance steps = empty.allowance();
    for (SubmitRequirement requirement : requirements) {
      if (!steps.evaluate(requirement.test(), machine, sized).isTrue()) {
        String message = describe(requirement, machine, sized, empty.allowance());
        if (!requirement.isWarning()) {
          throw new InputException(message);
        }
        warnings.add("warning: " + message);
      }
    }
    return warnings;
  }

  private static String describe(
      SubmitRequirement requirement, ClassAd machine, ClassAd job, Allowance steps) {
    String reason =
        requirement
            .reason()
            .flatMap(expr -> steps.evaluate(expr, machine, job).string())
            .or(
                () ->
                    Clause.firstFailing(requirement.test(), machine, job, steps)
                        .map(Clause::describe))
            .orElse("it is not true");
    return Text.printable(
        "the job does not meet the submit requirement " + requirement.name() + ": " + reason);
  }
}
