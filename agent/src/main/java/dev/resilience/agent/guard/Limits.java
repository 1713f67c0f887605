package dev.resilience.agent.guard;

import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.rules.BulkheadSettings;
import org.jspecify.annotations.Nullable;

/** Bulkhead state: a guard's own, or that of every guard which gives one {@code shared} name. */
public final class Limits {
  public final Bulkhead calls;

  /** For threads that wait for a connection, so that they cannot starve those that hold one. */
  public final Bulkhead borrows;

  private final String name;
  private volatile @Nullable IsolationPool pool;

  Limits(String name, BulkheadSettings settings) {
    this.name = name;
    calls = new Bulkhead(settings.maxConcurrentCalls);
    borrows = new Bulkhead(settings.maxConcurrentCalls);
  }

  synchronized void configure(BulkheadSettings settings) {
    calls.setLimit(settings.maxConcurrentCalls);
    borrows.setLimit(settings.maxConcurrentCalls);
    IsolationPool current = pool;
    if (settings.threadPool == null) {
      pool = null;
    } else if (current == null) {
      pool = new IsolationPool(name, settings.threadPool);
    } else {
      current.configure(settings.threadPool);
    }
  }

  @Nullable IsolationPool pool() {
    return pool;
  }
}
