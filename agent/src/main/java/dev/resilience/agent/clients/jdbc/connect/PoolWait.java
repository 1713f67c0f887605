package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.spi.CallStack;
import org.jspecify.annotations.Nullable;

/**
 * Ends the wait on an empty pool that swallows interrupts, as Oracle's UCP does. Between its waits
 * the pool asks whether the borrower has time left, and after a timeout the answer is no.
 */
public final class PoolWait implements InstanceAdapter {

  @Override
  public @Nullable ResilienceCall on(Object pool, @Nullable Object[] arguments) {
    return CallStack.current().isLate() ? Skipped.returning(false) : null;
  }
}
