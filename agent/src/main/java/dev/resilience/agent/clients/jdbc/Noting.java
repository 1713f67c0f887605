package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.spi.Stopping;
import dev.resilience.agent.weave.Adapter;
import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Proxy;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLXML;
import org.jspecify.annotations.Nullable;

/** The adapters that keep a statement's notes, from its making to its closing. */
final class Noting {
  private static final NotesTable TABLE = new NotesTable();

  private Noting() {}

  static StatementNotes notesOf(Object statement) {
    StatementNotes known = TABLE.anywhere(statement);
    return known != null ? known : TABLE.add(statement);
  }

  static @Nullable StatementNotes notesIfNear(Object statement) {
    return TABLE.near(statement);
  }

  static Adapter ofBatching() {
    return (statement, arguments) -> {
      if (statement != null && arguments != null && arguments[0] != null) {
        notesOf(statement).batched((String) arguments[0]);
      }
      return null;
    };
  }

  static Adapter ofMaking() {
    return (connection, arguments) -> {
      Object first = arguments == null || arguments.length == 0 ? null : arguments[0];
      return new Making(first instanceof String ? (String) first : null);
    };
  }

  static Adapter ofParameters() {
    return (statement, arguments) -> {
      Object value = arguments == null || arguments.length < 2 ? null : arguments[1];
      if (statement != null && mayBeUsedUp(value)) {
        notesOf(statement); // One that was made before the agent was there has none yet.
        for (StatementNotes notes : TABLE.all(statement)) {
          notes.hasStream = true;
        }
      }
      return null;
    };
  }

  private static boolean mayBeUsedUp(@Nullable Object value) {
    return value instanceof InputStream
        || value instanceof Reader
        || value instanceof Blob
        || value instanceof Clob
        || value instanceof SQLXML;
  }

  static Adapter ofCancelling() {
    return new Ending(false);
  }

  static Adapter ofClosing() {
    return new Ending(true);
  }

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
        StatementNotes known = TABLE.near(statement);
        (known != null ? known : TABLE.add(statement)).madeFrom(sql);
      }
      return KEEP;
    }
  }

  private static final class Ending implements Adapter {
    private final boolean closes;

    Ending(boolean closes) {
      this.closes = closes;
    }

    @Override
    public boolean wantsArguments() {
      return false;
    }

    @Override
    public @Nullable ResilienceCall enter(
        @Nullable Object statement, @Nullable Object @Nullable [] arguments) {
      StatementNotes near = statement == null ? null : TABLE.near(statement);
      if (statement == null || (near != null && near.closing)) {
        return null; // PostgreSQL's driver cancels every statement that it closes.
      }
      if (closes) {
        return near == null || near.running ? null : new Closing(statement, near);
      }
      if (!Stopping.get().isInAbort()) {
        for (StatementNotes notes : TABLE.all(statement)) {
          notes.cancelled = true;
        }
      }
      return null;
    }
  }

  private static final class Closing extends ResilienceCall {
    private final Object statement;
    private final StatementNotes notes;

    Closing(Object statement, StatementNotes notes) {
      this.statement = statement;
      this.notes = notes;
      notes.closing = true;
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
