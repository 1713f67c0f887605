package dev.resilience.agent.source;

import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Notices that the rules file has changed, by reading it: that sees an edit in place, a rename, a
 * swapped link and a network mount alike. One thread at a time uses it.
 */
final class RulesWatch implements RulesSource {
  /** New content must stay as it is for this long, so that a file is not taken half written. */
  private static final long SETTLE_NANOS = 700_000_000;

  /** How long a file that looks unfinished is waited for. The signs are no proof, so this ends. */
  private static final long UNFINISHED_NANOS = 60_000_000_000L;

  /** A larger file is read only when its size, time or identity has changed. */
  private static final long ALWAYS_READ_BYTES = 64 * 1024;

  private final Path file;
  private byte[] goodContent = {};
  private @Nullable Object taken;
  private @Nullable Object pending;
  private long pendingSince;
  private long nextLookAt;
  private boolean saidWhy;

  RulesWatch(Path file) {
    this.file = file;
  }

  @Override
  public RulesFile take(long heapBytes) throws InvalidRulesException {
    Object seen = pending != null ? pending : fingerprint();
    taken = seen;
    pending = null;
    saidWhy = false;
    byte[] content = content(seen, heapBytes);
    RulesFile rules = RulesReader.read(file, content, heapBytes);
    goodContent = content;
    return rules;
  }

  @Override
  public byte[] goodContent() {
    return goodContent;
  }

  @Override
  public boolean hasChanged(long now, Consumer<String> waiting) {
    Object seen = fingerprint();
    if (seen.equals(taken)) {
      pending = null;
      saidWhy = false;
      return false;
    }
    if (!seen.equals(pending)) {
      pending = seen;
      pendingSince = now;
      nextLookAt = now + SETTLE_NANOS;
    }
    if (now < nextLookAt) {
      return false;
    }
    String why = now - pendingSince < UNFINISHED_NANOS ? whyUnfinished(seen) : null;
    if (why == null) {
      // A writer may have finished, and so gone, since the file was read.
      return seen.equals(fingerprint());
    }
    nextLookAt = now + SETTLE_NANOS;
    if (!saidWhy) {
      saidWhy = true;
      waiting.accept(why);
    }
    return false;
  }

  @Override
  public boolean isBeingWritten() {
    return pending != null;
  }

  private @Nullable String whyUnfinished(Object seen) {
    if (Writers.exist(file)) {
      return "a process still has it open for writing";
    }
    try {
      return breaksOffInALine(content(seen, ReadingLimit.now()))
          ? "it is the start of the last good file, and breaks off inside a line"
          : null;
    } catch (InvalidRulesException unreadable) {
      return null; // Taking it reports that.
    }
  }

  /** A file that breaks off at a line's end looks like one whose last lines were deleted. */
  private boolean breaksOffInALine(byte[] content) {
    int end = content.length;
    return end > 0
        && end < goodContent.length
        && ByteBuffer.wrap(goodContent, 0, end).equals(ByteBuffer.wrap(content))
        && !endsLine(goodContent[end - 1])
        && !endsLine(goodContent[end]);
  }

  /** A zero is half of a line end in UTF-16. */
  private static boolean endsLine(byte character) {
    return character == '\n' || character == '\r' || character == 0;
  }

  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
  private byte[] content(Object seen, long heapBytes) throws InvalidRulesException {
    return seen instanceof ByteBuffer
        ? ((ByteBuffer) seen).array()
        : RulesReader.content(file, heapBytes);
  }

  @Override
  public String toString() {
    return file.toString();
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
