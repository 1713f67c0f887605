package dev.resilience.agent.spi;

/**
 * One transaction of a database or a broker, from its first work to its end. A client reports what
 * is done in it. An attempt that changes or harms a transaction which it does not both begin and
 * end gets no retry and no fallback, so that its caller sees the failure and rolls back.
 */
public interface Transaction {
  /** Is called before the current thread runs a statement that may change data. */
  void changed();

  /** Is called when a statement has failed or was stopped, or a rollback has become certain. */
  void failed();

  /** Is called after the commit or rollback, on any thread. Only the first call counts. */
  void end();
}
