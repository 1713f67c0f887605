package dev.resilience.agent.spi;

import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An {@link Operation} that can answer a failed call from its rule's fallbacks. */
public interface FallbackAnswers {
  /**
   * Starts one fallback, or returns null if it does not apply. Under a blocking call it may block.
   * Throwing, or a future that fails, passes on to the next.
   */
  @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback)
      throws Throwable;

  /**
   * Is asked before admission, where the rule has fallbacks. A reason sends the call to them at
   * once, as a rejection, and null lets it go on.
   */
  default @Nullable String reasonToDivert(CallView call) {
    return null;
  }

  /** Whether {@link #reasonToDivert} may block, which an async call's caller should not. */
  default boolean blocksToDivert(Rule rule) {
    return false;
  }
}
