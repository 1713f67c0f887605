package legacy.safety;

import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Methods whose calling convention or result the agent cannot follow. */
public final class Unfollowed {
  private Unfollowed() {}

  /** Kotlin resumes a coroutine through a method like this. */
  static Object invokeSuspend(Object result) {
    return 7;
  }

  public static Object resume() {
    return invokeSuspend("resumed");
  }

  static <T> T hiddenFuture(T result) {
    return result;
  }

  static Stream<String> lazyRows() {
    return Stream.of("row");
  }

  static void laterCallback(Consumer<String> callback) {
    callback.accept("answer");
  }

  public static boolean callEach() {
    laterCallback(answer -> lazyRows().close());
    return hiddenFuture(new FutureTask<>(() -> "later")).isDone();
  }
}
