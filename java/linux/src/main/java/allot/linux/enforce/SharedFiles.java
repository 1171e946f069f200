package allot.linux.enforce;

import allot.linux.enforce.Mapping.FileId;
import allot.linux.files.TreeWalk;
import allot.linux.host.SharedMemory;
import allot.linux.process.Processes;
import allot.linux.sys.Errno;
import allot.linux.sys.KernelText;
import allot.linux.sys.Stat;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds the files in /dev/shm and the memfds, and the processes that can write to them. */
final class SharedFiles {
  private SharedFiles() {}

  static Map<FileId, Stat> named() throws IOException {
    Map<FileId, Stat> files = new HashMap<>();
    new TreeWalk(SharedMemory.DIRECTORY) {
      @Override
      protected void file(int directory, byte[] name) throws IOException {
        try {
          Stat file = Stat.of(directory, name, top);
          if (file != null) {
            files.put(idOf(file), file);
          }
        } catch (Errno e) {
          if (!Errno.isDenied(e.code())) {
            throw e;
          }
        }
      }
    }.run();
    return files;
  }

  /** Those that the processes have open for writing, with or without a name. */
  static Map<FileId, Stat> openForWriting(Collection<Integer> pids) {
    Map<FileId, Stat> files = new HashMap<>();
    for (int pid : pids) {
      String directory = "/proc/" + pid + "/fd/";
      String[] descriptors = new File(directory).list();
      for (String descriptor : descriptors == null ? new String[0] : descriptors) {
        try {
          // The link is read first, so that no other file system is asked, since it might hang.
          String target = Files.readSymbolicLink(Path.of(directory + descriptor)).toString();
          if (target.startsWith(SharedMemory.DIRECTORY + "/") || target.startsWith("/memfd:")) {
            Stat link = Stat.of(directory + descriptor);
            Stat file = Stat.ofTarget(directory + descriptor);
            // The link's own mode shows how the file was opened.
            if (link != null && file != null && (link.mode() & 0200) != 0) {
              files.put(idOf(file), file);
            }
          }
        } catch (IOException closedOrHidden) {
          // It is then not known to be open.
        }
      }
    }
    return files;
  }

  static Set<FileId> mappedForWriting(Collection<Integer> pids) throws IOException {
    Set<FileId> files = new HashSet<>();
    for (int pid : pids) {
      for (Mapping mapping : Mapping.parse(MemoryCount.readIfAllowed("/proc/" + pid + "/maps"))) {
        files.add(mapping.file());
      }
    }
    return files;
  }

  /** Those that any other process of this user could be writing to. */
  static Set<FileId> writableByOthers(int uid, Set<Integer> except) throws IOException {
    Set<Integer> others = new HashSet<>();
    for (int pid : Processes.all()) {
      Stat process = except.contains(pid) ? null : Stat.of("/proc/" + pid);
      if (process != null && process.uid() == uid) {
        others.add(pid);
      }
    }
    Set<FileId> files = mappedForWriting(others);
    files.addAll(openForWriting(others).keySet());
    return files;
  }

  /** All that the processes and the children they waited for have written to no disk. */
  static long bytesWritten(Collection<Integer> pids) throws IOException {
    long bytes = 0;
    for (int pid : pids) {
      String counters = MemoryCount.readIfAllowed("/proc/" + pid + "/io");
      bytes += KernelText.number(counters, "wchar:") - KernelText.number(counters, "write_bytes:");
    }
    return bytes;
  }

  private static FileId idOf(Stat file) {
    return new FileId(file.device(), file.inode());
  }
}
