package legacy.safety;

import java.rmi.RemoteException;
import java.util.concurrent.CompletableFuture;
import javax.jms.JMSException;
import javax.naming.NamingException;

/** Methods with the throws clauses of old libraries. Each hangs if it is let in. */
@SuppressWarnings("CheckedExceptionNotThrown")
public final class Failing {
  private Failing() {}

  /** A business error. */
  public static final class OutOfStock extends Exception {
    private static final long serialVersionUID = 1;
  }

  /** What the application's callers catch when the other side fails. */
  public static final class Unavailable extends Exception {
    private static final long serialVersionUID = 1;

    Unavailable(String message) {
      super(message);
    }
  }

  public static void remote() throws OutOfStock, RemoteException, InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  public static void messaging() throws JMSException, InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  public static void directory() throws NamingException, InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  public static void business() throws OutOfStock, InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  public static void own() throws Unavailable, InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  public static String breaks(String key) {
    Tally.add(key);
    if (key.startsWith("wrapped")) {
      throw new IllegalStateException(new AssertionError(key));
    }
    throw key.startsWith("linkage") ? new NoClassDefFoundError(key) : new AssertionError(key);
  }

  public static String awaitBreaking(String key) {
    return breaksLater(key).join();
  }

  static CompletableFuture<String> breaksLater(String key) {
    return CompletableFuture.supplyAsync(
        () -> {
          Tally.add(key);
          throw new AssertionError(key);
        });
  }

  public static String breaksOnceStopped(String key) {
    Tally.add(key);
    try {
      Thread.sleep(Long.MAX_VALUE);
      return key;
    } catch (InterruptedException e) {
      throw new AssertionError(key, e);
    }
  }
}
