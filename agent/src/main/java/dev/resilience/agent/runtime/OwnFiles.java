package dev.resilience.agent.runtime;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.EnumSet;

/** Files that only their owner can read, and that outlast a loss of power. */
public final class OwnFiles {
  private OwnFiles() {}

  public static void createDirectories(Path directory) throws IOException {
    Path parent = directory.toAbsolutePath().getParent();
    if (parent == null || Files.isDirectory(directory)) {
      return;
    }
    createDirectories(parent);
    try {
      Files.createDirectory(directory, permissions(directory, "rwx------"));
    } catch (FileAlreadyExistsException perhapsByAnotherJvm) {
      if (!Files.isDirectory(directory)) {
        throw perhapsByAnotherJvm;
      }
    }
    sync(parent);
  }

  public static void create(Path file) throws IOException {
    Files.createFile(file, permissions(file, "rw-------"));
    AclFileAttributeView acl =
        isPosix(file) ? null : Files.getFileAttributeView(file, AclFileAttributeView.class);
    if (acl != null) {
      acl.setAcl(
          Collections.singletonList(
              AclEntry.newBuilder()
                  .setType(AclEntryType.ALLOW)
                  .setPrincipal(acl.getOwner())
                  .setPermissions(EnumSet.allOf(AclEntryPermission.class))
                  .build()));
    }
  }

  public static void createIfAbsent(Path file) throws IOException {
    try {
      if (!file.toFile().exists()) {
        create(file);
      }
    } catch (FileAlreadyExistsException byAnother) {
      // That file serves as well.
    }
  }

  /** Writes a stream, since an interrupt closes a channel and a channel copies off the heap. */
  public static void write(Path file, byte[]... parts) throws IOException {
    create(file);
    try (FileOutputStream out = new FileOutputStream(file.toFile())) {
      for (byte[] part : parts) {
        out.write(part);
      }
      out.getFD().sync();
    }
  }

  /** Makes a directory's names durable. Windows cannot open a directory for that. */
  public static void sync(Path directory) throws IOException {
    while (isPosix(directory)) {
      try (FileChannel channel = FileChannel.open(directory, StandardOpenOption.READ)) {
        channel.force(true);
        return;
      } catch (ClosedByInterruptException e) {
        Thread.interrupted(); // The thread is the agent's; some applications interrupt them all.
      }
    }
  }

  private static FileAttribute<?>[] permissions(Path path, String mode) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))
        }
        : new FileAttribute<?>[0];
  }

  public static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
