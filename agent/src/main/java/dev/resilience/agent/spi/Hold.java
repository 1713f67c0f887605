package dev.resilience.agent.spi;

/**
 * Something that a thread has and others may wait for: a transaction, a lock or a pooled
 * connection. The calls of such a thread stay on it, and do not wait for an open breaker.
 */
public interface Hold {
  /** May be called on any thread. Only the first call counts. */
  void release();
}
