package dev.resilience.agent.source;

import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Arrays;
import java.util.Collections;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The last good rules from one URL, on disk. Rules can name code, so only their owner's count. */
final class SavedCopy {
  private final Path folder;
  private final Path file;

  SavedCopy(String url) {
    String chosen = System.getenv("RESILIENCE_CACHE");
    folder =
        chosen != null && !chosen.isEmpty()
            ? Paths.get(chosen)
            : Paths.get(System.getProperty("user.home"), ".cache", "resilience-agent");
    file =
        folder.resolve(
            "rules-" + UUID.nameUUIDFromBytes(url.getBytes(StandardCharsets.UTF_8)) + ".yml");
  }

  /** Replaces the copy whole, so that JVMs which share it never read half of one. */
  void write(byte[] content) throws IOException {
    Path draft = draft();
    try {
      Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Only its owner may read or write it. */
  private Path draft() throws IOException {
    return Files.createTempFile(Files.createDirectories(folder), "rules-", ".tmp");
  }

  /** Null if there is none, or another user could have written it. */
  byte @Nullable [] read() {
    try {
      Path own = draft();
      try {
        boolean posix = file.getFileSystem().supportedFileAttributeViews().contains("posix");
        boolean others =
            posix
                && !Collections.disjoint(
                    Files.getPosixFilePermissions(file),
                    Arrays.asList(
                        PosixFilePermission.GROUP_WRITE, PosixFilePermission.OTHERS_WRITE));
        return others || !Files.getOwner(own).equals(Files.getOwner(file))
            ? null
            : RulesReader.content(file);
      } finally {
        Files.delete(own);
      }
    } catch (IOException | InvalidRulesException none) {
      return null;
    }
  }
}
