package allot.core.config;

import allot.core.Place;

/**
 * A macro's last assignment, with its references to itself already replaced.
 *
 * @param text unexpanded, as HTCondor holds it
 * @param repaired the same with slips of typing put right
 */
public record Definition(
    String name, String text, RepairedValue repaired, Place place, Origin origin) {

  /** What made an assignment. */
  public enum Origin {
    BUILT_IN,
    TEMPLATE,
    FILE,
    ENVIRONMENT,
    /** {@code allot set}. */
    OVERRIDE
  }

  /** Whether the configuration made this assignment, if only through a template. */
  public boolean isAssigned() {
    return origin != Origin.BUILT_IN;
  }

  /** Whether a person wrote this very assignment. */
  public boolean isHandWritten() {
    return origin != Origin.BUILT_IN && origin != Origin.TEMPLATE;
  }

  /** The name without a {@code STARTD.} in front. */
  public String knob() {
    return MacroTable.withoutSubsystem(name);
  }
}
