package legacy.safety;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Classes whose static initializers make guarded calls. Each can be initialized only once. */
public final class Initializers {
  private static volatile String url = "";

  private Initializers() {}

  public static String first(String which, String address) {
    url = address;
    switch (which) {
      case "sleeps":
        return Sleeps.VALUE;
      case "fetches":
        return Fetches.VALUE;
      case "awaits":
        return Awaits.VALUE;
      case "rejected":
        return Rejected.VALUE;
      case "injected":
        return Injected.VALUE;
      case "pooled":
        return Pooled.VALUE;
      default:
        return Fails.VALUE;
    }
  }

  public static String timedFirst(String which, String address) {
    return first(which, address);
  }

  public static String shut() {
    return "real";
  }

  public static String drilled() {
    return "real";
  }

  public static String failing() {
    throw new IllegalStateException("down");
  }

  static CompletableFuture<String> later() {
    return CompletableFuture.supplyAsync(Initializers::slowly);
  }

  private static String slowly() {
    try {
      Thread.sleep(600);
      return "real";
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static final class Sleeps {
    static final String VALUE = slowly();
  }

  private static final class Fetches {
    static final String VALUE = CleanUps.get(url) == 200 ? "real" : "wrong";
  }

  private static final class Awaits {
    static final String VALUE = later().join();
  }

  private static final class Rejected {
    static final String VALUE = shut();
  }

  private static final class Injected {
    static final String VALUE = drilled();
  }

  /** A pool's thread would wait for this class, which would wait for that thread. */
  private static final class Pooled {
    static final String VALUE = load();

    static String load() {
      return "real";
    }
  }

  private static final class Fails {
    static final String VALUE = orOwnDefault();

    private static String orOwnDefault() {
      try {
        return failing();
      } catch (IllegalStateException e) {
        return "real";
      }
    }
  }

  /**
   * Parking leaves the interrupt that ends it on the thread, for whatever waits next. The class
   * comes from memory, since the JDK's own loaders take the flag off as they read a file.
   */
  public static void parkThenInitialize(byte[] classFile) throws ClassNotFoundException {
    ClassLoader loader =
        new ClassLoader(null) {
          @Override
          protected Class<?> findClass(String name) {
            return defineClass(name, classFile, 0, classFile.length);
          }
        };
    while (!Thread.currentThread().isInterrupted()) {
      LockSupport.park();
    }
    Class.forName("legacy.safety.Initializers$AfterParking", true, loader);
    Tally.add("initialized after parking");
  }

  public static final class AfterParking {
    static {
      try {
        Thread.sleep(1);
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    private AfterParking() {}
  }
}
