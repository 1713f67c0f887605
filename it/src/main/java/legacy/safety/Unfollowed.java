package legacy.safety;

import java.util.concurrent.FutureTask;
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

  public static boolean submit() {
    return submitted().isDone();
  }
}
