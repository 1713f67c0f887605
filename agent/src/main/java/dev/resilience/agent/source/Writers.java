package dev.resilience.agent.source;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;

/** Sees, on Linux, whether a process that this user may look into has a file open for writing. */
final class Writers {
  /** A machine may have millions of open files, and a reload has two seconds. */
  private static final long SEARCH_NANOS = 300_000_000;

  private Writers() {}

  static boolean exist(Path file) {
    long start = System.nanoTime();
    Path real;
    try {
      real = file.toRealPath();
    } catch (IOException gone) {
      return false;
    }
    File[] processes = list(new File("/proc"));
    // The newest first, since a writer is most often a command that has just been started.
    for (int i = processes.length - 1; i >= 0; i--) {
      if (Character.isDigit(processes[i].getName().charAt(0))) {
        for (File descriptor : list(new File(processes[i], "fd"))) {
          if (System.nanoTime() - start > SEARCH_NANOS) {
            return false;
          }
          if (writes(descriptor.toPath(), real)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** The link's own permissions tell how the file was opened. */
  private static boolean writes(Path descriptor, Path file) {
    try {
      return Files.readSymbolicLink(descriptor).equals(file)
          && Files.getPosixFilePermissions(descriptor, NOFOLLOW_LINKS)
              .contains(PosixFilePermission.OWNER_WRITE);
    } catch (IOException closed) {
      return false;
    }
  }

  private static File[] list(File folder) {
    File[] files = folder.listFiles();
    return files == null ? new File[0] : files;
  }
}
