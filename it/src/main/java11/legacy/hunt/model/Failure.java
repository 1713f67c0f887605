package legacy.hunt.model;

import java.io.Serializable;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a caller was told by an exception. */
public final class Failure implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int MOST_CAUSES = 10;

  /** The exception's class, and then its superclasses. */
  public final List<String> types;

  /** The class, message and SQLState of the exception and of each of its causes. */
  public final String text;

  public Failure(Throwable thrown) {
    types =
        Stream.<Class<?>>iterate(thrown.getClass(), Objects::nonNull, Class::getSuperclass)
            .map(Class::getName)
            .collect(Collectors.toUnmodifiableList());
    text =
        Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
            .limit(MOST_CAUSES)
            .map(Failure::describe)
            .collect(Collectors.joining(" <- "));
  }

  public boolean is(Class<? extends Throwable> type) {
    return types.contains(type.getName());
  }

  private static String describe(Throwable thrown) {
    String state =
        thrown instanceof SQLException ? " [" + ((SQLException) thrown).getSQLState() + "]" : "";
    return thrown.getClass().getSimpleName() + state + ": " + thrown.getMessage();
  }
}
