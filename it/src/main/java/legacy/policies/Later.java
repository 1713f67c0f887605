package legacy.policies;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;

/** Methods that return futures. A key that begins with "pending" is completed by the test. */
public final class Later {
  private static final Map<String, CompletableFuture<String>> WORK = new ConcurrentHashMap<>();
  private static final Map<String, CompletableFuture<?>> CALLS = new ConcurrentHashMap<>();

  private Later() {}

  /** Returns as soon as the method has, which must not throw. */
  public static void begin(String method, String key) throws ReflectiveOperationException {
    CompletionStage<?> stage =
        (CompletionStage<?>) Later.class.getDeclaredMethod(method, String.class).invoke(null, key);
    CALLS.put(key, stage.toCompletableFuture());
  }

  public static Object end(String key) throws Throwable {
    try {
      return Objects.requireNonNull(CALLS.get(key)).get();
    } catch (ExecutionException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  public static Object await(String method, String key) throws Throwable {
    begin(method, key);
    return end(key);
  }

  public static boolean cancel(String key) {
    return Objects.requireNonNull(CALLS.get(key)).cancel(true);
  }

  public static boolean complete(String key) {
    return pending(key).complete(key);
  }

  public static boolean isCancelled(String key) {
    return pending(key).isCancelled();
  }

  static CompletableFuture<String> tripping(String key) {
    return start(key);
  }

  static CompletionStage<String> retried(String key) {
    return start(key);
  }

  static CompletableFuture<String> slowlyRetried(String key) {
    return start(key);
  }

  static CompletableFuture<String> timed(String key) {
    return start(key);
  }

  static CompletableFuture<String> narrow(String key) {
    return start(key);
  }

  static CompletableFuture<String> queued(String key) {
    return start(key);
  }

  static CompletableFuture<String> limited(String key) {
    return start(key);
  }

  static CompletableFuture<String> slow(String key) {
    return start(key);
  }

  static CompletableFuture<String> isolated(String key) {
    return CompletableFuture.completedFuture(key + " on " + Thread.currentThread().getName());
  }

  static CompletableFuture<Integer> length(String key) {
    return start(key).thenApply(String::length);
  }

  static CompletableFuture<String> replaced(String key) {
    return start(key);
  }

  static CompletableFuture<String> neverAnswers(String key) {
    return pending("fallback of " + key);
  }

  static CompletionStage<String> standIn(String key, Throwable failure) {
    return CompletableFuture.supplyAsync(() -> key + " " + failure.getClass().getSimpleName());
  }

  static CompletableFuture<String> remembered(String key) {
    return start(Script.note(key) == 1 ? "first answer" : "fail");
  }

  private static CompletableFuture<String> start(String key) {
    if (key.startsWith("pending")) {
      Script.note(key);
      return pending(key);
    }
    return CompletableFuture.supplyAsync(() -> Script.act(key));
  }

  private static CompletableFuture<String> pending(String key) {
    return WORK.computeIfAbsent(key, unused -> new CompletableFuture<>());
  }
}
