package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.weave.Adapter;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Notes a prepared statement's SQL on the layer that will be guarded: the outermost that is not a
 * dynamic proxy. A note is a weak reference, too costly to make for every layer and overload.
 */
final class Preparing extends ResilienceCall {
  private static final ThreadLocal<@Nullable Preparing> OUTERMOST = new ThreadLocal<>();

  private final Preparing outermost;
  private final String sql;
  private @Nullable Object statement;

  private Preparing(String sql) {
    Preparing outer = OUTERMOST.get();
    this.outermost = outer == null || outer.left ? this : outer;
    this.sql = sql;
  }

  static Adapter adapter() {
    return (connection, arguments) -> {
      if (arguments == null || !(arguments[0] instanceof String)) {
        return null;
      }
      Preparing preparing = new Preparing((String) arguments[0]);
      OUTERMOST.set(preparing.outermost);
      return preparing;
    };
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    if (!(result instanceof Proxy)) {
      outermost.statement = result;
    }
    if (outermost == this) {
      OUTERMOST.set(null); // Cheaper than removing it.
      if (statement != null) {
        StatementNotes.prepared(statement, sql);
      }
    }
    return KEEP;
  }
}
