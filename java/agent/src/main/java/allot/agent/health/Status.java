package allot.agent.health;

import org.slf4j.Logger;

/** What the log and {@code doctor} should say of one feature; nothing if the sentence is empty. */
public record Status(boolean fault, String sentence) {
  public static final Status OFF = new Status(false, "");

  /** Logs it, and puts it in place of what was said under that key. */
  public void publish(Health health, String key, Logger log) {
    health.faults().withdraw(key);
    health.notes().withdraw(key);
    if (fault) {
      health.faults().put(key, sentence);
      log.warn(sentence);
    } else if (!sentence.isEmpty()) {
      health.notes().put(key, sentence);
      log.info(sentence);
    }
  }
}
