package allot.linux.sys;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Steps through an open directory's entries. Names stay bytes, since they may be any. */
public final class DirectoryReader {
  private static final int LENGTH_AT = 16;
  private static final int TYPE_AT = 18;
  private static final int NAME_AT = 19;
  private static final int TYPE_UNKNOWN = 0;
  private static final int TYPE_DIRECTORY = 4;

  private final int directory;
  private final String shownAs;
  private final byte[] records = new byte[8192];
  private final ByteBuffer view = ByteBuffer.wrap(records).order(ByteOrder.nativeOrder());
  private int filled;
  private int current;
  private int following;

  public DirectoryReader(int directory, String shownAs) {
    this.directory = directory;
    this.shownAs = shownAs;
  }

  /** Moves to the next entry other than {@code .} and {@code ..}. False at the end. */
  public boolean next() throws Errno {
    do {
      if (following >= filled) {
        filled = Native.readDirectory(directory, records);
        following = 0;
        if (Errno.isGone(filled) || Errno.check(filled, "list", shownAs) == 0) {
          return false;
        }
      }
      current = following;
      following += view.getShort(current + LENGTH_AT);
    } while (isDots(current + NAME_AT));
    return true;
  }

  private boolean isDots(int at) {
    return records[at] == '.'
        && (records[at + 1] == 0 || (records[at + 1] == '.' && records[at + 2] == 0));
  }

  public byte[] name() {
    int end = current + NAME_AT;
    while (records[end] != 0) {
      end++;
    }
    return Arrays.copyOfRange(records, current + NAME_AT, end);
  }

  /** The name as a pid, or 0 if it is no number. */
  public int number() {
    int number = 0;
    for (int i = current + NAME_AT; records[i] != 0; i++) {
      if (!KernelText.isDigit((char) records[i])) {
        return 0;
      }
      number = number * 10 + (records[i] - '0');
    }
    return number;
  }

  public boolean isDirectory() throws Errno {
    int type = records[current + TYPE_AT];
    if (type != TYPE_UNKNOWN) {
      return type == TYPE_DIRECTORY;
    }
    Stat stat = Stat.of(directory, name(), shownAs);
    return stat != null && stat.isDirectory();
  }
}
