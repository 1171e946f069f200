package allot.linux.enforce;

import java.util.Locale;

/** How firmly a job is held to one resource of its share. */
public enum Level {
  /** The kernel stops it at the limit. */
  KERNEL,
  /** The agent measures it, and corrects or kills it afterwards. */
  WATCHED,
  /** It is only told its share. */
  BOOKED;

  /** As ads, logs and commands spell it. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
