package legacy.remote;

import java.io.Serializable;

/** What a test asks of the application. */
public final class Command implements Serializable {
  private static final long serialVersionUID = 1;

  enum Kind {
    CALL,
    INTERRUPT,
    END_MAIN
  }

  final Kind kind;
  final long id;
  final String className;
  final String method;
  final Object[] arguments;

  private Command(Kind kind, long id, String className, String method, Object... arguments) {
    this.kind = kind;
    this.id = id;
    this.className = className;
    this.method = method;
    this.arguments = arguments;
  }

  public static Command call(long id, String className, String method, Object... arguments) {
    return new Command(Kind.CALL, id, className, method, arguments);
  }

  public static Command interrupt(long id) {
    return new Command(Kind.INTERRUPT, id, "", "");
  }

  public static Command endMain() {
    return new Command(Kind.END_MAIN, 0, "", "");
  }
}
