package allot.linux.files;

import allot.linux.sys.Descriptor;
import allot.linux.sys.DirectoryReader;
import allot.linux.sys.Errno;
import allot.linux.sys.Native;
import allot.linux.sys.Stat;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Walks a tree that a job made and may still be changing. It follows no link and enters no other
 * mount, and depth costs it neither stack, descriptors nor path length.
 */
public abstract class TreeWalk {
  private static final byte[] HERE = {'.'};
  private static final byte[] UP = {'.', '.'};
  private static final int HANDLE = Native.PATH_ONLY | Native.DIRECTORY | Native.NO_FOLLOW;

  private record Level(Stat stat, Deque<byte[]> subdirectories) {}

  /** The tree's top, which stands for any place in it in messages. */
  protected final String top;

  protected TreeWalk(String top) {
    this.top = top;
  }

  /** Called on each directory, the top included, before it is listed. */
  protected void arrive(Descriptor directory, Stat stat) throws IOException {}

  /** Called on each entry that is not a directory. */
  protected void file(int directory, byte[] name) throws IOException {}

  /** Called on each directory below the top, after all that it holds or in place of entering it. */
  protected void leave(int parent, byte[] name) throws IOException {}

  /** Does nothing if the top is missing or no directory. */
  public final void run() throws IOException {
    Descriptor current = openDirectory(Native.CWD, Native.bytes(top));
    if (current == null) {
      return;
    }
    try {
      Deque<Level> levels = new ArrayDeque<>();
      levels.push(list(current, current.stat()));
      while (true) {
        Level level = levels.element();
        byte[] name = level.subdirectories().peek();
        Descriptor next = current;
        if (name != null) {
          next = descend(current, name, levels);
        } else if (levels.size() > 1) {
          levels.pop();
          next = ascend(current, levels.element());
        } else {
          return;
        }
        if (next != current) {
          current.close();
          current = next;
        }
      }
    } finally {
      current.close();
    }
  }

  /** Returns the directory to go on from: the child if it has subdirectories, else the parent. */
  private Descriptor descend(Descriptor parent, byte[] name, Deque<Level> levels)
      throws IOException {
    Level level = levels.element();
    Descriptor child = openDirectory(parent.fd(), name);
    if (child != null) {
      boolean entered = false;
      try {
        Stat stat = child.stat();
        Level below = stat.isOnSameMount(level.stat()) ? list(child, stat) : null;
        if (below != null && !below.subdirectories().isEmpty()) {
          levels.push(below);
          entered = true;
          return child;
        }
      } finally {
        if (!entered) {
          child.close();
        }
      }
    }
    leave(parent.fd(), level.subdirectories().pop());
    return parent;
  }

  private Descriptor ascend(Descriptor child, Level above) throws IOException {
    Descriptor parent = Descriptor.of(Native.open(child.fd(), UP, HANDLE, 0), top);
    try {
      if (!above.stat().isSameFile(parent.stat())) {
        throw new IOException("a directory under " + top + " was moved while it was being read");
      }
      leave(parent.fd(), above.subdirectories().pop());
      return parent;
    } catch (IOException e) {
      parent.close();
      throw e;
    }
  }

  private @Nullable Descriptor openDirectory(int parent, byte[] name) throws Errno {
    int fd = Native.open(parent, name, HANDLE, 0);
    return Errno.isGone(fd) || Errno.isDenied(fd) || fd == Errno.ENOTDIR || fd == Errno.ELOOP
        ? null
        : Descriptor.of(fd, top);
  }

  private Level list(Descriptor directory, Stat stat) throws IOException {
    arrive(directory, stat);
    Level level = new Level(stat, new ArrayDeque<>());
    int fd = Native.open(directory.fd(), HERE, Native.DIRECTORY, 0);
    if (!Errno.isGone(fd) && !Errno.isDenied(fd)) {
      try (Descriptor readable = Descriptor.of(fd, top)) {
        for (DirectoryReader entry = new DirectoryReader(readable.fd(), top); entry.next(); ) {
          if (entry.isDirectory()) {
            level.subdirectories().add(entry.name());
          } else {
            file(readable.fd(), entry.name());
          }
        }
      }
    }
    return level;
  }
}
