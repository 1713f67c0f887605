package dev.resilience.agent.clients.jdbc.session;

import dev.resilience.agent.spi.Rejected;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Puts a new connection in the place of one that a stop has closed. A pool that tests nothing would
 * lend the closed one for ever, although the database has long been well again. The new connection
 * is opened when the old one is next used, and the old one passes its calls on from then.
 */
public final class Replacement {
  /** Opens a connection in the way that the first was opened. */
  public interface Origin {
    /** Null if the driver or data source is gone. */
    @Nullable Connection open() throws SQLException;
  }

  private static volatile boolean anyWasDue;

  private final Session session;
  public final Settings settings = new Settings();

  /** Null if the connection is not to be replaced. */
  private volatile @Nullable Origin origin;

  private volatile boolean due;
  private volatile boolean pooled;

  /** Whether a procedure may have left state that the present borrower counts on. */
  private volatile boolean ranCode;

  private volatile @Nullable Connection substitute;

  Replacement(Session session) {
    this.session = session;
  }

  /** Whether a stop has closed any replaceable connection. Until then, no adapter looks for one. */
  public static boolean wasAnyDue() {
    return anyWasDue;
  }

  /** Keeps the first origin that is reported, which is the driver itself and not a wrapper. */
  public void cameFrom(Origin opener) {
    if (origin == null) {
      origin = opener;
      settings.startRecording();
    }
  }

  @Nullable Origin origin() {
    return origin;
  }

  /** Whether it could be replaced, at once or when it is next lent. */
  boolean isPossible() {
    return origin != null && settings.areKnown() && (pooled || !ranCode);
  }

  boolean isPooled() {
    return pooled;
  }

  /** Is called when a pool has lent the connection. */
  public void lent() {
    if (!pooled || ranCode) {
      pooled = true;
      ranCode = false;
    }
  }

  public void ranCode() {
    ranCode = true;
  }

  /** Whether the substitute has to wait until the connection is lent again. */
  public boolean awaitsNextBorrower() {
    return ranCode;
  }

  /** Is called after a stop, and makes the connection due for replacement if the stop closed it. */
  public void afterStop() {
    if (origin != null && settings.areKnown() && !session.locks.mayBeHeld() && session.isClosed()) {
      due = true;
      anyWasDue = true;
    }
  }

  /** Whether the connection is closed and has no substitute yet. */
  public boolean isDue() {
    return due;
  }

  boolean hasSubstitute() {
    return substitute != null;
  }

  /** The connection that now does this one's work, if there is one. */
  public @Nullable Connection substitute() {
    Connection known = substitute;
    Session its = known == null ? null : Session.ifPhysical(known);
    Connection later = its == null ? null : its.replacement.substitute;
    if (later == null) {
      return known;
    }
    substitute = later; // The substitute was replaced in turn, and must not stay as a link.
    return later;
  }

  /** Opens the substitute. Returns null if that has become impossible. */
  public @Nullable Connection replace() throws Throwable {
    Origin opener = origin;
    Connection fresh = opener == null || !settings.areKnown() ? null : open(opener);
    if (fresh == null) {
      giveUp();
      return null;
    }
    boolean ready = false;
    try {
      settings.applyTo(fresh);
      Session next = Session.behind(fresh);
      if (next != null) {
        next.succeed(session);
      }
      ready = takeOver(fresh);
    } finally {
      if (!ready) {
        fresh.close();
      }
    }
    return substitute;
  }

  /** A rejection becomes the error of a closed connection, since a rollback is never rejected. */
  private static @Nullable Connection open(Origin opener) throws SQLException {
    try {
      return opener.open();
    } catch (SQLException failure) {
      throw failure instanceof Rejected
          ? new SQLException("resilience: a timeout has closed this connection", "08003")
          : failure;
    }
  }

  /** Returns false if another thread has closed or replaced the connection meanwhile. */
  private synchronized boolean takeOver(Connection fresh) {
    if (!due) {
      return false;
    }
    substitute = fresh;
    due = false;
    return true;
  }

  /** Leaves the connection closed for good. */
  public synchronized void giveUp() {
    origin = null;
    due = false;
    substitute = null;
    settings.forget();
  }
}
