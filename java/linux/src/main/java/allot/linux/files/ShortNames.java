package allot.linux.files;

import java.util.concurrent.ThreadLocalRandom;

/** Names for directories on the way to a TMPDIR, below which sockets must fit in 107 bytes. */
public final class ShortNames {
  private static final int LETTERS = 8;

  private ShortNames() {}

  public static String random() {
    int[] letters = ThreadLocalRandom.current().ints(LETTERS, 'a', 'z' + 1).toArray();
    return new String(letters, 0, LETTERS);
  }
}
