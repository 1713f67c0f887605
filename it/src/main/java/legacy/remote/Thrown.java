package legacy.remote;

import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An exception as plain data, since a test lacks the agent's and the libraries' classes. */
public final class Thrown implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int MAX_CAUSES = 20;

  private final List<String> types = new ArrayList<>();
  private final String message;
  private final @Nullable String sqlState;
  private final int errorCode;
  private final @Nullable Thrown cause;
  private final String stackTrace;

  public Thrown(Throwable thrown) {
    this(thrown, MAX_CAUSES);
  }

  private Thrown(Throwable thrown, int causesLeft) {
    for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
      types.add(type.getName());
    }
    message = Objects.toString(thrown.getMessage(), "");
    boolean sql = types.contains("java.sql.SQLException"); // The runtime may lack that class.
    sqlState = sql ? ((SQLException) thrown).getSQLState() : null;
    errorCode = sql ? ((SQLException) thrown).getErrorCode() : 0;
    Throwable next = thrown.getCause();
    cause = next == null || causesLeft == 0 ? null : new Thrown(next, causesLeft - 1);
    StringWriter trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    stackTrace = trace.toString();
  }

  /** The name of the exception's own class. */
  public String type() {
    return types.get(0);
  }

  /** The names of its class and of each superclass. */
  public List<String> types() {
    return Collections.unmodifiableList(types);
  }

  /** Whether a {@code catch} of this type would take it. */
  public boolean is(Class<? extends Throwable> type) {
    return types.contains(type.getName());
  }

  /** Empty when it has none. */
  public String message() {
    return message;
  }

  public @Nullable String sqlState() {
    return sqlState;
  }

  public int errorCode() {
    return errorCode;
  }

  public @Nullable Thrown cause() {
    return cause;
  }

  @Override
  public String toString() {
    return stackTrace;
  }
}
