package allot.core.machine;

import allot.classad.Expr;
import java.util.Optional;

/**
 * One of SUBMIT_REQUIREMENT_NAMES. In its expressions the machine is MY, and the job TARGET.
 *
 * @param isWarning whether a job that fails it is taken all the same
 */
public record SubmitRequirement(String name, Expr test, Optional<Expr> reason, boolean isWarning) {}
