package dev.resilience.agent.spi;

/** What the caller holds when it makes a call. That decides how the call is let in. */
public enum Admission {
  /** The caller holds nothing, so every policy applies. */
  ORDINARY,
  /** The call opens a connection. It has permits of its own, so it cannot starve those in use. */
  CONNECT,
  /**
   * The call waits for a pooled connection. It has those same permits, and success proves nothing.
   */
  BORROW,
  /** The call continues work that must not be left half done, so it is never rejected. */
  UNDER_WAY,
  /**
   * The client would buffer the call and deliver it later. It is never rejected, but may be a
   * probe. Under {@code rejectBuffered} it is an ordinary call.
   */
  BUFFERED,
  /**
   * The call may stay silent for as long as it likes, so it is never slow or late. It cannot wait.
   */
  STREAM,
  /** The caller holds a lock, so the call has no bulkhead and never waits. */
  INSIDE_LOCK,
  /** The call gives something back. It is neither rejected nor counted, but keeps its timeout. */
  EXEMPT
}
