package dev.resilience.agent.spi;

/** Is added as a suppressed exception to a drill's fault, whose class is the user's choice. */
public final class Injected extends Exception {
  private static final long serialVersionUID = 1;

  public Injected() {
    super("resilience: a drill injected this fault", null, false, false);
  }

  public static boolean marks(Throwable thrown) {
    for (Throwable suppressed : thrown.getSuppressed()) {
      if (suppressed instanceof Injected) {
        return true;
      }
    }
    return false;
  }

  /** Serializes as the JDK's own class, which any peer has. */
  private Object writeReplace() {
    return new Exception(getMessage());
  }
}
