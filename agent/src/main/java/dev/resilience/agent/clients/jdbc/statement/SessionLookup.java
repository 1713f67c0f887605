package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.clients.jdbc.session.Session;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the physical connection that one of JDBC's objects works on. */
final class SessionLookup {
  /** The field in which a class keeps its connection, if any. A JDK type pins no agent class. */
  private static final ClassValue<Optional<MethodHandle>> CONNECTION_FIELDS =
      new ClassValue<Optional<MethodHandle>>() {
        @Override
        protected Optional<MethodHandle> computeValue(Class<?> type) {
          try {
            for (Field field : Privileged.get(type::getDeclaredFields)) {
              if (!Modifier.isStatic(field.getModifiers())
                  && Connection.class.isAssignableFrom(field.getType())) {
                return Optional.of(Access.lookup().unreflectGetter(field));
              }
            }
          } catch (IllegalAccessException | LinkageError unreadable) {
            // Then its work is not followed.
          }
          return type.getSuperclass() == null ? Optional.empty() : get(type.getSuperclass());
        }
      };

  private SessionLookup() {}

  /** Takes a statement, a result set, or a driver's object that keeps its connection in a field. */
  static @Nullable Session of(Object worker) {
    Object source = worker instanceof ResultSet ? statementOf((ResultSet) worker) : worker;
    if (source == null) {
      return null;
    }
    StatementNotes notes =
        source instanceof Statement ? StatementLife.notesOnThisThread(source) : null;
    if (notes != null && notes.session != null) {
      return notes.session;
    }
    Connection connection = connectionOf(source);
    return connection == null ? null : Session.behind(connection);
  }

  static @Nullable Connection connectionOf(Object source) {
    try {
      if (source instanceof Statement) {
        return ((Statement) source).getConnection();
      }
      Optional<MethodHandle> getter = CONNECTION_FIELDS.get(source.getClass());
      return getter.isPresent() ? (Connection) getter.get().invoke(source) : null;
    } catch (Throwable closedOrDetached) {
      return null;
    }
  }

  static @Nullable Statement statementOf(ResultSet rows) {
    try {
      return rows.getStatement();
    } catch (SQLException | UnsupportedOperationException closedOrDetached) {
      return null;
    }
  }
}
