package dev.resilience.agent.protocols.sql;

import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Hold;
import org.jspecify.annotations.Nullable;

/**
 * The locks that one connection keeps until it gives them back or is closed. They are counted, not
 * named, since a name is often a parameter. This object's monitor guards the counts.
 */
public final class SessionLocks {
  private static volatile boolean anyWereUsed;

  private int named;
  private boolean tables;

  /** Not null while any lock is held. The watchdog reads it too. */
  private volatile @Nullable Hold hold;

  /** Whether any connection has asked for such a lock. Until then, no adapter looks for one. */
  public static boolean wereAnyUsed() {
    return anyWereUsed;
  }

  public boolean areHeld() {
    return hold != null;
  }

  /** Is called after a statement has succeeded. */
  public void apply(LockUse use) {
    if (use.isNone()) {
      return;
    }
    anyWereUsed = true;
    synchronized (this) {
      named = use.releasesAll() ? 0 : Math.max(0, named + use.taken() - use.released());
      tables = (tables || use.locksTables()) && !use.unlocksTables();
      updateHold();
    }
  }

  /** Takes back the count of a lock that the server turned out not to grant. */
  public synchronized void refused() {
    named = Math.max(0, named - 1);
    updateHold();
  }

  public synchronized void releaseAll() {
    named = 0;
    tables = false;
    updateHold();
  }

  private void updateHold() {
    Hold held = hold;
    if (named > 0 || tables) {
      hold = held != null ? held : CallStack.current().hold();
    } else if (held != null) {
      hold = null;
      held.release();
    }
  }
}
