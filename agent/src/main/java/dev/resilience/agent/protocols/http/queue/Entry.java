package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.OwnFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request's file. Its name holds all that changes, so every change is one atomic rename. */
public final class Entry {
  static final Comparator<Entry> IN_ORDER =
      Comparator.<Entry>comparingLong(entry -> entry.number).thenComparing(entry -> entry.file);

  private static final Pattern NAME =
      Pattern.compile("(\\d{1,18})-(\\d{1,18})-([0-9a-f]{8})\\.([a-z]+)");

  /** Where a request stands. Its word is the file's extension. */
  public enum State {
    WAITING,
    /** The request may have left. */
    SENDING,
    EXPIRED,
    REFUSED,
    UNCERTAIN,
    UNREADABLE;

    public boolean isSetAside() {
      return this != WAITING && this != SENDING;
    }

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public final Path file;
  public final long number;

  /** When the request was queued, or put back by {@code --replay}. */
  public final long sinceMillis;

  public final State state;
  final Store store;
  final String ruleTag;
  private final String targetKey;

  Entry(Store store, String targetKey, long number, long sinceMillis, String ruleTag, State state) {
    String digits = Long.toString(number);
    String padding = "000000000000".substring(Math.min(12, digits.length()));
    String name = padding + digits + "-" + sinceMillis + "-" + ruleTag + "." + state.word();
    this.file = store.folder(targetKey, state).resolve(name);
    this.store = store;
    this.targetKey = targetKey;
    this.number = number;
    this.sinceMillis = sinceMillis;
    this.ruleTag = ruleTag;
    this.state = state;
  }

  /** Returns null for a file that is not the queue's. */
  static @Nullable Entry parse(Store store, String targetKey, String name) {
    Matcher parts = NAME.matcher(name);
    if (parts.matches()) {
      for (State state : State.values()) {
        if (state.word().equals(parts.group(4))) {
          long number = Long.parseLong(parts.group(1));
          long sinceMillis = Long.parseLong(parts.group(2));
          Entry entry = new Entry(store, targetKey, number, sinceMillis, parts.group(3), state);
          return entry.file.endsWith(name) ? entry : null;
        }
      }
    }
    return null;
  }

  /** The change is on disk when this returns. */
  Entry moveTo(State next) throws IOException {
    return moveTo(next, sinceMillis);
  }

  @SuppressWarnings("try") // The lock is held for its block.
  Entry moveTo(State next, long nextSinceMillis) throws IOException {
    Path folder = store.folder(targetKey, next);
    OwnFiles.createDirectories(folder);
    Entry moved = new Entry(store, targetKey, number, nextSinceMillis, ruleTag, next);
    boolean changesFolder = next.isSetAside() != state.isSetAside();
    try (LockedFile lock = changesFolder ? store.lockLedger() : null) {
      Files.move(file, moved.file, StandardCopyOption.ATOMIC_MOVE);
    }
    OwnFiles.sync(folder);
    if (changesFolder) {
      OwnFiles.sync(store.folder(targetKey, state));
    }
    return moved;
  }

  void remove() throws IOException {
    Files.deleteIfExists(file);
    OwnFiles.sync(store.folder(targetKey, state));
  }

  /** Stands for a rule's name, so that counting by rule opens no file. */
  static String tag(String rule) {
    byte[] name = rule.getBytes(StandardCharsets.UTF_8);
    return String.format(Locale.ROOT, "%08x", RequestFormat.checksum(name, name.length));
  }
}
