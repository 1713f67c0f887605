package dev.resilience.agent.clients.jdbc.session;

import dev.resilience.agent.protocols.sql.StateChange;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What has been set on a connection since it was opened, with setters or in SQL. A substitute with
 * another schema or role could store the wrong thing, so one doubt makes the settings unknown. This
 * object's monitor guards the map.
 */
public final class Settings {
  private static final int MOST_SETTINGS = 32;
  private static final int LONGEST_TEXT = 512;

  private interface Setting {
    void applyTo(Connection connection) throws Throwable;
  }

  /** The settings by their setter's name or their SQL's text, with the latest last. */
  private final Map<String, Setting> inOrder = new LinkedHashMap<>();

  private volatile boolean known;

  /** Is kept apart, since it changes twice in most transactions. Null if it was never set. */
  private volatile @Nullable Boolean autoCommit;

  /** Whether SQL has set something that a rollback may put back. */
  private volatile boolean uncommitted;

  Settings() {}

  void startRecording() {
    known = true;
  }

  boolean areKnown() {
    return known && !uncommitted;
  }

  synchronized void forget() {
    known = false;
    inOrder.clear();
  }

  public boolean autoCommit() {
    return !Boolean.FALSE.equals(autoCommit);
  }

  public void setAutoCommit(boolean on) {
    autoCommit = on;
  }

  /** Notes a call of one of {@link Connection}'s other setters. */
  public void called(Method setter, @Nullable Object[] arguments) {
    @Nullable Object[] kept = arguments.clone();
    for (int i = 0; i < kept.length; i++) {
      Object value = kept[i];
      if (value instanceof Executor) {
        kept[i] = (Executor) Runnable::run; // The pool's own would keep its class loader alive.
      } else if (value instanceof Properties) {
        kept[i] = ((Properties) value).clone();
      } else if (value != null && !isSmallValue(value)) {
        forget();
      }
    }
    boolean byName = kept.length == 2 && kept[0] instanceof String;
    put(
        byName ? setter.getName() + kept[0] : setter.getName(),
        connection -> call(setter, connection, kept));
  }

  private static boolean isSmallValue(Object value) {
    return value instanceof Boolean
        || value instanceof Integer
        || (value instanceof String && ((String) value).length() <= LONGEST_TEXT);
  }

  /** Notes SQL that has succeeded. */
  public void ran(StateChange change, @Nullable String text, boolean mayBeRolledBack) {
    if (change == StateChange.NONE || change == StateChange.TIDYING) {
      return;
    }
    if (change != StateChange.SETTING || text == null || text.length() > LONGEST_TEXT) {
      forget();
      return;
    }
    if (mayBeRolledBack) {
      uncommitted = true;
    }
    put(
        text,
        connection -> {
          try (Statement statement = connection.createStatement()) {
            statement.execute(text);
          }
        });
  }

  public void transactionEnded(boolean committed) {
    if (uncommitted) {
      uncommitted = false;
      if (!committed) {
        forget();
      }
    }
  }

  private synchronized void put(String key, Setting setting) {
    if (known) {
      inOrder.remove(key);
      inOrder.put(key, setting);
      if (inOrder.size() > MOST_SETTINGS) {
        forget();
      }
    }
  }

  void applyTo(Connection fresh) throws Throwable {
    List<Setting> all;
    synchronized (this) {
      all = new ArrayList<>(inOrder.values());
    }
    boolean byDefault = fresh.getAutoCommit();
    if (!byDefault) {
      fresh.setAutoCommit(true); // The settings must not become a part of the next transaction.
    }
    for (Setting setting : all) {
      setting.applyTo(fresh);
    }
    Boolean chosen = autoCommit;
    if (!(chosen != null ? chosen : byDefault)) {
      fresh.setAutoCommit(false);
    }
  }

  /** Calls one of {@link Connection}'s methods, and throws what that throws. */
  public static @Nullable Object call(
      Method method, Connection connection, @Nullable Object[] arguments) throws Throwable {
    try {
      return method.invoke(connection, arguments);
    } catch (InvocationTargetException failed) {
      throw Objects.requireNonNull(failed.getCause());
    }
  }
}
