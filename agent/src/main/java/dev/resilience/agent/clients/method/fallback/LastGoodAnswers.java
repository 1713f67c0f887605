package dev.resilience.agent.clients.method.fallback;

import dev.resilience.agent.clients.method.objects.Footprint;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.runtime.LastGoodBudget;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.FallbackSettings;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The answers that {@code lastGood} keeps for one woven method, each under its call's key. */
public final class LastGoodAnswers {
  private static final String TOO_LARGE =
      "that takes more than a 32nd of the heap, or refers to more than 100,000 objects";

  /**
   * After this many answers in a row that were too large, measuring pauses for {@link
   * #PAUSE_FACTOR} times as long as it last took. So such a method spends little of its time being
   * measured.
   */
  private static final int TOO_LARGE_BEFORE_PAUSE = 10;

  private static final int PAUSE_FACTOR = 50;

  private final AtomicInteger tooLargeInARow = new AtomicInteger();
  private volatile long pausedUntil;

  private final Site site;
  private final LastGood answers = new LastGood();

  LastGoodAnswers(Site site) {
    this.site = site;
  }

  /** Null if there is no answer that may be given. */
  @Nullable CompletableFuture<?> answer(
      CallView call, @Nullable Object key, FallbackSettings.LastGood settings) {
    LastGood.Answer answer = key == null ? null : answers.get(key, now(), settings);
    KeptAnswer kept = answer == null ? null : (KeptAnswer) answer.value;
    if (kept != null && !kept.isAsGiven()) {
      call.warnOnce("lastGood gives no answer of " + site + " that has since been changed");
      return null;
    }
    return kept == null ? null : CompletableFuture.completedFuture(kept.copy());
  }

  public void remember(CallView call, @Nullable Object key, @Nullable Object result) {
    FallbackSettings.LastGood settings = LastGood.settingsOf(call.rule());
    if (settings == null) {
      return;
    }
    String which =
        key == null
            ? "for arguments that have no equals and hashCode of their own"
            : tryToKeep(key, result, settings);
    if (which != null) {
      keepNone(call, key, which);
    }
  }

  /** Returns null if the answer is kept, and otherwise the reason, for the log. */
  private @Nullable String tryToKeep(
      Object key, @Nullable Object result, FallbackSettings.LastGood settings) {
    long began = now();
    if (began < pausedUntil) {
      return TOO_LARGE;
    }
    try {
      if (KeptAnswer.isUsableOnce(result)) {
        return "that can be used only once";
      }
      // Measured first, so that an answer that is too large is not copied.
      long size = Footprint.of(new Object[] {key, result}, LastGoodBudget.SHARED.largestAnswer());
      if (size == Footprint.TOO_LARGE) {
        if (tooLargeInARow.incrementAndGet() >= TOO_LARGE_BEFORE_PAUSE) {
          pausedUntil = now() + PAUSE_FACTOR * (now() - began);
        }
        return TOO_LARGE;
      }
      tooLargeInARow.set(0);
      answers.put(key, new LastGood.Answer(new KeptAnswer(result), now(), size), settings);
      return null;
    } catch (RuntimeException unreadable) {
      return "that is being changed, or whose fields a module hides";
    } catch (OutOfMemoryError noRoomForTheCopy) {
      return TOO_LARGE;
    }
  }

  /** Logs which answers are not kept, and forgets the call's earlier one. */
  public void keepNone(CallView call, @Nullable Object key, String which) {
    if (LastGood.settingsOf(call.rule()) == null) {
      return;
    }
    call.warnOnce("lastGood keeps no answer of " + site + " " + which);
    if (key != null) {
      answers.forget(key);
    }
  }

  private long now() {
    return site.rulebook.environment.now();
  }
}
