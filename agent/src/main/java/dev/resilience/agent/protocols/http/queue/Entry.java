package dev.resilience.agent.protocols.http.queue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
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
  final String targetKey;
  final String ruleTag;

  Entry(Path folder, String targetKey, long number, long sinceMillis, String ruleTag, State state) {
    String digits = Long.toString(number);
    String padding = "000000000000".substring(Math.min(12, digits.length()));
    this.file =
        folder.resolve(padding + digits + "-" + sinceMillis + "-" + ruleTag + "." + state.word());
    this.targetKey = targetKey;
    this.number = number;
    this.sinceMillis = sinceMillis;
    this.ruleTag = ruleTag;
    this.state = state;
  }

  /** Returns null for a file that is not the queue's. */
  static @Nullable Entry parse(Path folder, String targetKey, String name) {
    Matcher parts = NAME.matcher(name);
    if (parts.matches()) {
      for (State state : State.values()) {
        if (state.word().equals(parts.group(4))) {
          Entry entry =
              new Entry(
                  folder,
                  targetKey,
                  Long.parseLong(parts.group(1)),
                  Long.parseLong(parts.group(2)),
                  parts.group(3),
                  state);
          return entry.file.endsWith(name) ? entry : null;
        }
      }
    }
    return null;
  }

  /** Stands for a rule's name, so that counting by rule opens no file. */
  static String tag(String rule) {
    byte[] name = rule.getBytes(StandardCharsets.UTF_8);
    return String.format(Locale.ROOT, "%08x", RequestFormat.checksum(name, name.length));
  }
}
