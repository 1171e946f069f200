package allot.core.pool;

import allot.classad.ClassAd;
import allot.core.InputException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The key that a machine writes whenever it raises its charge on a capped meter. Its value is a
 * step, and no rise exceeds the step unless it changes the value. So the key's version bounds what
 * others can have taken since a machine last looked, and grants conflict only near the cap.
 */
record Guard(long revision, long version, long step, String text) {
  static final Guard NONE = new Guard(0, 0, 0, "");

  /** Null for a deleted key. One that cannot be read has no step, so the next rise replaces it. */
  static @Nullable Guard of(Entry entry) {
    String text = entry.value();
    return text == null ? null : new Guard(entry.revision(), entry.version(), stepIn(text), text);
  }

  private static long stepIn(String text) {
    try {
      return Document.number(Document.parse(text).head(), "Step").orElse(0);
    } catch (InputException e) {
      return 0;
    }
  }

  /**
   * What to add to a transaction that raises a charge.
   *
   * @param room what would be left under the cap afterwards, if nobody else had taken any
   * @param seen the revision of the view, from which a machine can succeed only once
   */
  Transaction pass(String key, long rise, long room, String machine, long seen) {
    long othersThatFit = rise > step ? 0 : room / step;
    if (othersThatFit == 0 && rise != step) {
      // A value never comes back, even after the key has been deleted and counts from 1 again.
      String changed =
          Document.of(ClassAd.builder().put("Step", rise).put("By", machine).put("Seen", seen));
      return Transaction.of(
          new Transaction.Unchanged(key, revision), Transaction.Change.put(key, changed));
    }
    long most = version + Math.min(othersThatFit, Integer.MAX_VALUE);
    return new Transaction(
        List.of(new Transaction.Holds(key, text), new Transaction.VersionAtMost(key, most)),
        List.of(Transaction.Change.put(key, text)));
  }
}
