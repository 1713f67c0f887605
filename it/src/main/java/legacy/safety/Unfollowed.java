package legacy.safety;

import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
import kotlin.coroutines.Continuation;
import org.jspecify.annotations.Nullable;

/** Methods whose calling convention or result the agent cannot follow. */
public final class Unfollowed {
  private Unfollowed() {}

  /** Kotlin compiles a suspend function to this signature. */
  static Object suspending(int account, @Nullable Continuation<? super String> completion) {
    return account;
  }

  /** Kotlin resumes it through this one. */
  static Object invokeSuspend(Object result) {
    return suspending(7, null);
  }

  public static Object resume() {
    return invokeSuspend("resumed");
  }

  static FutureTask<String> submitted() {
    return new FutureTask<>(() -> "later");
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
    return hiddenFuture(submitted()).isDone();
  }

  public static boolean submit() {
    return submitted().isDone();
  }
}
