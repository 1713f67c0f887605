package dev.resilience.agent.clients.jdbc.connection;

import dev.resilience.agent.boot.Access;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether a transaction is open, as the server said with its last answer. It covers what no reading
 * of the SQL can, such as a procedure that begins one. Asking sends nothing.
 */
public final class ServerStatus {
  private static final int MARIADB_IN_TRANSACTION = 1;

  /** A list of none or one, since a JDK type keeps nothing of the agent alive. */
  private static final ClassValue<List<MethodHandle>> READERS =
      new ClassValue<List<MethodHandle>>() {
        @Override
        protected List<MethodHandle> computeValue(Class<?> type) {
          List<MethodHandle> reader = new ArrayList<>(1);
          String name = type.getName();
          try {
            if (name.startsWith("org.postgresql.")) {
              reader.add(getters(type, "getTransactionState"));
            } else if (name.startsWith("org.mariadb.")) {
              reader.add(getters(type, "getContext", "getServerStatus"));
            } else if (name.startsWith("com.mysql.")) {
              reader.add(getters(type, "getSession", "getServerSession", "inTransactionOnServer"));
            }
          } catch (ReflectiveOperationException anotherVersion) {
            // Then the SQL alone has to tell.
          }
          return reader;
        }
      };

  private ServerStatus() {}

  /** Null if the driver does not tell. Valid only after a statement that succeeded. */
  public static @Nullable Boolean inTransaction(Session session) {
    Object status = read(session);
    if (status instanceof Enum) {
      return !((Enum<?>) status).name().equals("IDLE");
    }
    if (status instanceof Integer) {
      return ((Integer) status & MARIADB_IN_TRANSACTION) != 0;
    }
    return status instanceof Boolean ? (Boolean) status : null;
  }

  /** Whether PostgreSQL says that the transaction is open, and that no error has aborted it. */
  public static boolean isInSoundTransaction(Session session) {
    Object status = read(session);
    return status instanceof Enum && ((Enum<?>) status).name().equals("OPEN");
  }

  private static @Nullable Object read(Session session) {
    Connection physical = session.physical();
    if (physical == null) {
      return null;
    }
    List<MethodHandle> reader = READERS.get(physical.getClass());
    try {
      return reader.isEmpty() ? null : (Object) reader.get(0).invokeExact((Object) physical);
    } catch (Throwable closedMeanwhile) {
      return null;
    }
  }

  private static MethodHandle getters(Class<?> type, String... names)
      throws ReflectiveOperationException {
    MethodHandle chain = MethodHandles.identity(type);
    for (String name : names) {
      Class<?> owner = chain.type().returnType();
      MethodHandle getter = Access.lookup().unreflect(owner.getMethod(name));
      chain =
          MethodHandles.filterReturnValue(
              chain, getter.asType(getter.type().changeParameterType(0, owner)));
    }
    return chain.asType(MethodType.genericMethodType(1));
  }
}
