package legacy.hunt.run;

import java.sql.Connection;
import legacy.hunt.model.Execution;
import org.jspecify.annotations.Nullable;

/** Where a step runs: inside which execution, for which user, and on which connection. */
public final class Scope {
  public final int execution;
  public final int user;

  /** The connection that an enclosing step holds and hands down, if there is one. */
  public final @Nullable Connection connection;

  private Scope(int execution, int user, @Nullable Connection connection) {
    this.execution = execution;
    this.user = user;
    this.connection = connection;
  }

  public static Scope ofUser(int user) {
    return new Scope(Execution.NO_PARENT, user, null);
  }

  public Scope on(@Nullable Connection held) {
    return new Scope(execution, user, held);
  }

  Scope inside(int inner) {
    return new Scope(inner, user, connection);
  }
}
