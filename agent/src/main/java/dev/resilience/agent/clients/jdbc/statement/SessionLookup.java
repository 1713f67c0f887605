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
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the physical connection that one of JDBC's objects works on. */
final class SessionLookup {
  /** The field in which a class keeps its connection, if any. A JDK type pins no agent class. */
  private static final ClassValue<List<MethodHandle>> CONNECTION_FIELDS =
      new ClassValue<List<MethodHandle>>() {
        @Override
        protected List<MethodHandle> computeValue(Class<?> type) {
          List<MethodHandle> getter = new ArrayList<>(1);
          for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            addGetter(owner, getter);
          }
          return getter;
        }
      };

  private SessionLookup() {}

  private static void addGetter(Class<?> owner, List<MethodHandle> getter) {
    try {
      for (Field field : Privileged.get(owner::getDeclaredFields)) {
        if (getter.isEmpty()
            && !Modifier.isStatic(field.getModifiers())
            && Connection.class.isAssignableFrom(field.getType())) {
          getter.add(Access.lookup().unreflectGetter(field));
        }
      }
    } catch (IllegalAccessException | LinkageError unreadable) {
      // Then its work is not followed.
    }
  }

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
      List<MethodHandle> getter = CONNECTION_FIELDS.get(source.getClass());
      return getter.isEmpty() ? null : (Connection) getter.get(0).invoke(source);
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
