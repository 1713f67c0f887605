package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Proxy;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLXML;
import org.jspecify.annotations.Nullable;

/** Keeps the notes of each statement, from its making to its closing. */
public enum StatementLife implements Adapter {
  MAKE,
  ADD_TO_BATCH,
  CLEAR_BATCH,
  SET_PARAMETER,
  CANCEL,
  CLOSE;

  private static final NotesTable TABLE = new NotesTable();

  public static Adapter at(Site site) {
    switch (site.name()) {
      case "addBatch":
        return ADD_TO_BATCH;
      case "clearBatch":
        return CLEAR_BATCH;
      case "cancel":
        return CANCEL;
      case "close":
        return CLOSE;
      default:
        return site.name().startsWith("set") ? SET_PARAMETER : MAKE;
    }
  }

  static StatementNotes notesOf(Object statement) {
    StatementNotes known = TABLE.ofAnyThread(statement);
    return known != null ? known : TABLE.add(statement);
  }

  static @Nullable StatementNotes notesOnThisThread(Object statement) {
    return TABLE.ofThisThread(statement);
  }

  @Override
  public boolean wantsArguments() {
    return this != CANCEL && this != CLOSE && this != CLEAR_BATCH;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    Object first = arguments == null || arguments.length == 0 ? null : arguments[0];
    if (this == MAKE) {
      return new Making(first instanceof String ? (String) first : null);
    }
    if (receiver == null) {
      return null;
    }
    if (this == CANCEL || this == CLOSE) {
      return cancelOrClose(receiver);
    }
    if (this == CLEAR_BATCH) {
      StatementNotes notes = TABLE.ofAnyThread(receiver);
      if (notes != null) {
        notes.takeBatchedText();
      }
    } else if (this == ADD_TO_BATCH) {
      addToBatch(receiver, (String) first);
    } else if (arguments != null && arguments.length > 1 && mayBeUsedUp(arguments[1])) {
      notesOf(receiver); // One that was made before the agent was there has none yet.
      for (StatementNotes notes : TABLE.all(receiver)) {
        notes.hasStream = true;
      }
    }
    return null;
  }

  /** A batch may be sent only at the commit, long after the attempt that added to it has failed. */
  private static void addToBatch(Object statement, @Nullable String text) {
    if (text != null) {
      notesOf(statement).batched(text);
    }
    boolean isInAttempt = CallStack.current().enclosing(Stoppable.class) != null;
    Session session = isInAttempt ? SessionLookup.of(statement) : null;
    if (session != null) {
      session.queuedWrite();
    }
  }

  private static boolean mayBeUsedUp(@Nullable Object value) {
    return value instanceof InputStream
        || value instanceof Reader
        || value instanceof Blob
        || value instanceof Clob
        || value instanceof SQLXML;
  }

  private @Nullable ResilienceCall cancelOrClose(Object statement) {
    StatementNotes own = TABLE.ofThisThread(statement);
    if (own != null && own.closing) {
      return null; // PostgreSQL's driver cancels every statement that it closes.
    }
    if (this == CLOSE) {
      if (own == null || own.running) {
        return null;
      }
      own.closing = true;
      return new Closing(statement, own);
    }
    if (!Stopping.get().isInAbort()) {
      for (StatementNotes notes : TABLE.all(statement)) {
        notes.cancelled = true;
      }
    }
    return null;
  }

  /**
   * This token and {@link Closing} are no {@code OnExit}, whose lambda each statement would
   * allocate.
   */
  private static final class Making extends ResilienceCall {
    private final @Nullable String sql;

    Making(@Nullable String sql) {
      this.sql = sql;
    }

    @Override
    public Object exit(
        @Nullable Object statement,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      // A dynamic proxy is not woven, so the layer below it is the one that is guarded.
      if (statement != null && !(statement instanceof Proxy)) {
        StatementNotes known = TABLE.ofThisThread(statement);
        (known != null ? known : TABLE.add(statement)).madeFrom(sql);
      }
      return KEEP;
    }
  }

  private static final class Closing extends ResilienceCall {
    private final Object statement;
    private final StatementNotes notes;

    Closing(Object statement, StatementNotes notes) {
      this.statement = statement;
      this.notes = notes;
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      notes.closing = false; // A cache may hand it out again on the thread that made the notes.
      TABLE.remove(statement, notes);
      return KEEP;
    }
  }
}
