package dev.resilience.agent.source;

import dev.resilience.agent.runtime.OwnFiles;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * What a server last said, kept on disk for a start while that server is down. Rules can name code,
 * so a copy counts only if nobody but its owner could have written it.
 */
public final class SavedCopy {
  private final Path folder;
  private final String fileName;
  private final String url;

  /** The file's name has {@code %s} where a hash of the URL goes. */
  public SavedCopy(String fileName, String url) {
    this.fileName = fileName;
    String chosen = System.getenv("RESILIENCE_CACHE");
    folder =
        chosen != null && !chosen.isEmpty()
            ? Paths.get(chosen)
            : Paths.get(System.getProperty("user.home"), ".cache", "resilience-agent");
    this.url = url;
  }

  private Path file() {
    return folder.resolve(fileName.replace("%s", NameUuid.of(url).toString()));
  }

  /** Replaces the copy whole, so that JVMs which share it never read half of one. */
  public void write(byte[] content) throws IOException {
    Path draft = draft();
    try {
      Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.move(draft, file(), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /**
   * Only its owner may read or write it. Files.createTempFile would start the security providers.
   */
  private Path draft() throws IOException {
    Path draft =
        Files.createDirectories(folder)
            .resolve("draft-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
    OwnFiles.create(draft);
    return draft;
  }

  /** Null if there is none, or another user could have written it. */
  public byte @Nullable [] read(long heapBytes) {
    Path file = file();
    try {
      Path own = draft();
      try {
        boolean others =
            OwnFiles.isPosix(folder)
                && !Collections.disjoint(
                    Files.getPosixFilePermissions(file),
                    Arrays.asList(
                        PosixFilePermission.GROUP_WRITE, PosixFilePermission.OTHERS_WRITE));
        return others || !Files.getOwner(own).equals(Files.getOwner(file))
            ? null
            : RulesReader.content(file, heapBytes);
      } finally {
        Files.delete(own);
      }
    } catch (IOException | InvalidRulesException none) {
      return null;
    }
  }
}
