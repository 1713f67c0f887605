package dev.resilience.agent.guard;

import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The latest good answers, by call. The oldest go first. Its monitor guards it. */
public final class LastGood {
  /** For all answers whose size is known, so that they cannot fill an old application's heap. */
  private static final long MAX_BYTES = 16L << 20;

  private final Map<Object, Answer> answers = new LinkedHashMap<>();
  private long bytes;

  /** An answer, which may be null. */
  public static final class Answer {
    public final @Nullable Object value;
    public final long givenAt;
    private final int size;

    /** The size is in bytes, or 0 if it is not known. */
    public Answer(@Nullable Object value, long givenAt, int size) {
      this.value = value;
      this.givenAt = givenAt;
      this.size = size;
    }
  }

  /** The rule's {@code lastGood} entry, if it has one. */
  public static FallbackSettings.@Nullable LastGood settingsOf(Rule rule) {
    for (int i = 0; i < rule.fallback.size(); i++) {
      if (rule.fallback.get(i) instanceof FallbackSettings.LastGood) {
        return (FallbackSettings.LastGood) rule.fallback.get(i);
      }
    }
    return null;
  }

  public synchronized void put(Object call, Answer answer, FallbackSettings.LastGood settings) {
    forget(call);
    answers.put(call, answer);
    bytes += answer.size;
    for (Iterator<Answer> oldestFirst = answers.values().iterator(); oldestFirst.hasNext(); ) {
      Answer oldest = oldestFirst.next();
      if (answers.size() <= settings.maxEntries
          && bytes <= MAX_BYTES
          && isFresh(oldest, answer.givenAt, settings)) {
        break;
      }
      bytes -= oldest.size;
      oldestFirst.remove();
    }
  }

  /** For a call whose latest good answer cannot be kept: an earlier one is not the latest. */
  public synchronized void forget(Object call) {
    Answer old = answers.remove(call);
    if (old != null) {
      bytes -= old.size;
    }
  }

  public synchronized @Nullable Answer get(
      Object call, long now, FallbackSettings.LastGood settings) {
    Answer answer = answers.get(call);
    return answer != null && isFresh(answer, now, settings) ? answer : null;
  }

  private static boolean isFresh(Answer answer, long now, FallbackSettings.LastGood settings) {
    return now - answer.givenAt <= Environment.nanos(settings.maxAge);
  }
}
