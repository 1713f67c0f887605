package dev.resilience.agent;

import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Notices that the rules file has changed, by reading it: that sees an edit in place, a rename, a
 * swapped link and a network mount alike. One thread uses it.
 */
final class RulesWatch {
  /** New content must stay as it is for this long, so that a file is not taken half written. */
  private static final long SETTLE_NANOS = 700_000_000;

  /** A larger file is read only when its size, time or identity has changed. */
  private static final long ALWAYS_READ_BYTES = 64 * 1024;

  private final Path file;
  private @Nullable Object taken;
  private @Nullable Object pending;
  private long pendingSince;

  RulesWatch(Path file) {
    this.file = file;
  }

  /** Reads the file now. */
  RulesFile take() throws InvalidRulesException {
    taken = fingerprint();
    pending = null;
    return RulesReader.read(file);
  }

  /** Whether it is time to {@link #take} the file again. */
  boolean hasChanged(long now) {
    Object seen = fingerprint();
    if (seen.equals(taken)) {
      pending = null;
      return false;
    }
    if (!seen.equals(pending)) {
      pending = seen;
      pendingSince = now;
    }
    return now - pendingSince >= SETTLE_NANOS;
  }

  private Object fingerprint() {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      if (attributes.isRegularFile() && attributes.size() <= ALWAYS_READ_BYTES) {
        return ByteBuffer.wrap(Files.readAllBytes(file));
      }
      return Arrays.asList(attributes.size(), attributes.lastModifiedTime(), attributes.fileKey());
    } catch (IOException unreadable) {
      return unreadable.getClass();
    }
  }
}
