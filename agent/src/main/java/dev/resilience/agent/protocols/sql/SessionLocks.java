package dev.resilience.agent.protocols.sql;

import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Hold;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The locks that one connection keeps until it gives them back or is closed. Where the SQL does not
 * name them, they are counted. This object's monitor guards the changes.
 */
public final class SessionLocks {
  private static volatile boolean anyWereUsed;

  private static final int MOST_NAMES = 64;

  /** The names of the locks, in the order in which they were asked for. */
  private final List<String> named = new ArrayList<>(0);

  /** Whether a release was counted that may have been for another lock. */
  private volatile boolean inDoubt;

  private boolean tables;

  /** The hold exists while any lock is held. The watchdog reads it too. */
  private volatile @Nullable Hold hold;

  /** Whether any connection has asked for such a lock. Until then, no adapter looks for one. */
  public static boolean wereAnyUsed() {
    return anyWereUsed;
  }

  public boolean areHeld() {
    return hold != null;
  }

  /** Is also true where the count says that none is held, but the names do not prove it. */
  public boolean mayBeHeld() {
    return areHeld() || inDoubt;
  }

  /** Is called after a statement has succeeded. */
  public void apply(LockUse use) {
    if (use.isNone()) {
      return;
    }
    anyWereUsed = true;
    synchronized (this) {
      named.addAll(use.taken());
      use.released().forEach(this::release);
      if (use.releasesAll()) {
        named.clear();
        inDoubt = false;
      } else if (named.size() > MOST_NAMES) {
        named.clear();
        named.add(LockUse.MANY);
      }
      tables = (tables || use.locksTables()) && !use.unlocksTables();
      updateHold();
    }
  }

  private void release(String name) {
    if (named.isEmpty()) {
      return;
    }
    if (name.equals(LockUse.MANY)) {
      named.clear();
      inDoubt = true;
    } else if (!name.equals(LockUse.UNKNOWN_NAME)) {
      inDoubt |= !named.remove(name) && named.remove(LockUse.UNKNOWN_NAME);
    } else if (!named.contains(LockUse.MANY)) {
      named.remove(named.size() - 1);
      inDoubt = true;
    }
  }

  /** Takes back the last lock, which the server turned out not to grant. */
  public synchronized void refused() {
    if (!named.isEmpty() && !named.contains(LockUse.MANY)) {
      named.remove(named.size() - 1);
    }
    updateHold();
  }

  public synchronized void releaseAll() {
    named.clear();
    inDoubt = false;
    tables = false;
    updateHold();
  }

  private void updateHold() {
    Hold held = hold;
    if (!named.isEmpty() || tables) {
      hold = held != null ? held : CallStack.current().hold();
    } else if (held != null) {
      hold = null;
      held.release();
    }
  }
}
