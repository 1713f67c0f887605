package legacy.overload;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;

/** Methods for rules to name. */
public final class Lookups {
  private static final List<CompletableFuture<String>> ATTEMPTS = new CopyOnWriteArrayList<>();
  private static volatile boolean burning;

  private Lookups() {}

  /** Only the third attempt ever answers. */
  static CompletableFuture<String> lookUp() {
    CompletableFuture<String> attempt = new CompletableFuture<>();
    ATTEMPTS.add(attempt);
    if (ATTEMPTS.size() == 3) {
      attempt.complete("third");
    }
    return attempt;
  }

  public static String await() throws ExecutionException, InterruptedException {
    return lookUp().get();
  }

  public static long cancelled() {
    return ATTEMPTS.stream().filter(CompletableFuture::isCancelled).count();
  }

  public static String blocking() {
    return "answer";
  }

  public static String page() {
    return "page";
  }

  public static void burn() {
    burning = true;
    while (burning) {
      // Uses a processor.
    }
  }

  public static void rest() {
    burning = false;
  }
}
