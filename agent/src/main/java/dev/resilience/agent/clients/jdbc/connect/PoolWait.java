package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import org.jspecify.annotations.Nullable;

/**
 * Ends the wait on an empty pool that swallows interrupts, as Oracle's UCP does. Between its waits
 * the pool asks whether the borrower has time left, and after a timeout the answer is no.
 */
public final class PoolWait implements Adapter {
  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object pool, @Nullable Object @Nullable [] arguments) {
    return CallStack.current().isLate() ? Skipped.returning(false) : null;
  }
}
