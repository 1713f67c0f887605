package dev.resilience.agent.source;

import static java.lang.invoke.MethodType.methodType;

import dev.resilience.agent.boot.Access;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigestSpi;
import java.util.Arrays;
import java.util.Collections;
import java.util.UUID;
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
    ByteBuffer hash = ByteBuffer.wrap(md5(url.getBytes(StandardCharsets.UTF_8)));
    // These bits mark a UUID as made from a name.
    hash.put(6, (byte) ((hash.get(6) & 0x0f) | 0x30)).put(8, (byte) ((hash.get(8) & 0x3f) | 0x80));
    return folder.resolve(
        fileName.replace("%s", new UUID(hash.getLong(), hash.getLong()).toString()));
  }

  /**
   * Uses the JDK's implementation directly. MessageDigest would start the security providers before
   * the application can choose its own.
   */
  private static byte[] md5(byte[] text) {
    try {
      MethodHandles.Lookup any = Access.lookup();
      Object digest =
          any.findConstructor(Class.forName("sun.security.provider.MD5"), methodType(void.class))
              .invoke();
      any.findVirtual(
              MessageDigestSpi.class,
              "engineUpdate",
              methodType(void.class, byte[].class, int.class, int.class))
          .invoke(digest, text, 0, text.length);
      return (byte[])
          any.findVirtual(MessageDigestSpi.class, "engineDigest", methodType(byte[].class))
              .invoke(digest);
    } catch (Throwable anotherJdk) {
      UUID same = UUID.nameUUIDFromBytes(text);
      return ByteBuffer.allocate(16)
          .putLong(same.getMostSignificantBits())
          .putLong(same.getLeastSignificantBits())
          .array();
    }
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
    return isPosix()
        ? Files.createFile(
            draft,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
        : Files.createFile(draft);
  }

  private boolean isPosix() {
    return folder.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  /** Null if there is none, or another user could have written it. */
  public byte @Nullable [] read(long heapBytes) {
    Path file = file();
    try {
      Path own = draft();
      try {
        boolean others =
            isPosix()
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
