package dev.resilience.agent.runtime;

/**
 * Tells whether all that shows the application's transactions was woven for the whole of a call. It
 * is not during an attach or a detach, nor during a reload that begins or ceases to follow them.
 */
public final class TransactionCoverage {
  /**
   * The stamp is odd while transactions may go unseen, and only grows. This object's monitor guards
   * it, but a call reads it without: a stale stamp can only deny that call its remedies.
   */
  private int stamp;

  public synchronized void set(boolean isComplete) {
    if (isComplete != (stamp % 2 == 0)) {
      stamp = stamp + 1;
    }
  }

  /** Returns a stamp of the present, to give to {@link #hasLastedSince}. */
  public int stamp() {
    return stamp;
  }

  public synchronized boolean hasLastedSince(int earlier) {
    return earlier % 2 == 0 && earlier == stamp;
  }
}
