package dev.resilience.agent.protocols.transactions;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The transactions that one thread has begun inside each other. One that ends on another thread is
 * never removed, so the oldest makes room when there are too many.
 */
public final class OpenOnThread<T> {
  private static final int MOST = 16;

  private final List<Object> keys = new ArrayList<>(2);
  private final List<T> transactions = new ArrayList<>(2);

  /** Makes a transaction the latest. It hides any other with an equal key until it is removed. */
  public void add(Object key, T transaction) {
    if (keys.size() == MOST) {
      keys.remove(0);
      transactions.remove(0);
    }
    keys.add(key);
    transactions.add(transaction);
  }

  public @Nullable T get(Object key) {
    int at = keys.lastIndexOf(key);
    return at < 0 ? null : transactions.get(at);
  }

  public @Nullable T remove(Object key) {
    int at = keys.lastIndexOf(key);
    if (at < 0) {
      return null;
    }
    keys.remove(at);
    return transactions.remove(at);
  }

  public @Nullable T latest() {
    return transactions.isEmpty() ? null : transactions.get(transactions.size() - 1);
  }
}
