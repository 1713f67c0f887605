package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.guard.deadline.Abort;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.io.InputStream;
import java.io.Reader;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLXML;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a statement object from before it is executed, and the adapters that learn it.
 */
final class StatementNotes {
  private static final WeakIdentityMap<Object, StatementNotes> ALL = new WeakIdentityMap<>();

  /** Null for a statement that is not prepared, or was prepared before the agent was there. */
  private volatile @Nullable String text;

  /** Read from the text when first needed. */
  private volatile @Nullable Sql sql;

  /** Whether it has ever had a parameter that one run may use up. */
  volatile boolean hasStream;

  /** Whether the application has cancelled the present execution. */
  volatile boolean cancelled;

  /** Whether it is being executed, so that another thread may yet cancel it by closing it. */
  volatile boolean running;

  static StatementNotes of(Object statement) {
    StatementNotes known = ALL.get(statement);
    return known != null ? known : ALL.putIfAbsent(statement, new StatementNotes());
  }

  Sql sql(Database database) {
    Sql known = sql;
    if (known == null) {
      String prepared = text;
      known = prepared == null ? Sql.OTHER : database.read(prepared);
      sql = known;
    }
    return known;
  }

  static void prepared(Object statement, String text) {
    of(statement).text = text;
  }

  static Adapter ofParameters() {
    return (statement, arguments) -> {
      Object value = arguments == null || arguments.length < 2 ? null : arguments[1];
      if (statement != null
          && (value instanceof InputStream
              || value instanceof Reader
              || value instanceof Blob
              || value instanceof Clob
              || value instanceof SQLXML)) {
        of(statement).hasStream = true;
      }
      return null;
    };
  }

  static Adapter ofCancelling() {
    return (statement, arguments) -> {
      StatementNotes notes = statement == null ? null : ALL.get(statement);
      if (notes != null && Abort.current() == null) {
        notes.cancelled = true;
      }
      return null;
    };
  }

  /** Notes that were left for the collector to find would lengthen each of its pauses. */
  static Adapter ofClosing() {
    return (statement, arguments) -> {
      StatementNotes notes = statement == null ? null : ALL.get(statement);
      if (statement != null && notes != null && !notes.running) {
        ALL.remove(statement);
      }
      return null;
    };
  }
}
