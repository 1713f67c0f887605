package dev.resilience.agent.clients.kotlin.typed;

import dev.resilience.agent.spi.EnclosingAttempt;
import java.util.function.Predicate;
import kotlin.ResultKt;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.jvm.internal.ContinuationImpl;
import kotlin.coroutines.jvm.internal.CoroutineStackFrame;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a coroutine is inside, from the chain of its continuations. An element in its context
 * would break flows, which may emit only from the context of their collector.
 */
final class Frames {
  private static final int MOST = 1000;

  private Frames() {}

  /** Stands between a function that gives something back and its caller. */
  @SuppressWarnings("serial")
  static final class GivingBack extends ContinuationImpl {
    GivingBack(Continuation<Object> caller) {
      super(caller);
    }

    @Override
    protected Object invokeSuspend(Object result) {
      ResultKt.throwOnFailure(result);
      return result;
    }
  }

  static @Nullable EnclosingAttempt enclosingAttempt(Continuation<?> continuation) {
    Object attempt = find(continuation, frame -> frame instanceof SuspendAttempt);
    return attempt == null ? null : ((SuspendAttempt) attempt).inside;
  }

  /** Whether the coroutine is giving something back, or is in an attempt that has been stopped. */
  static boolean isCleaningUp(Continuation<?> continuation) {
    Predicate<Object> cleansUp =
        frame ->
            frame instanceof GivingBack
                || (frame instanceof SuspendAttempt && ((SuspendAttempt) frame).isCleaningUp());
    return find(continuation, cleansUp) != null;
  }

  private static @Nullable Object find(Continuation<?> innermost, Predicate<Object> wanted) {
    Object frame = innermost;
    for (int i = 0; i < MOST && frame instanceof CoroutineStackFrame; i++) {
      if (wanted.test(frame)) {
        return frame;
      }
      frame = ((CoroutineStackFrame) frame).getCallerFrame();
    }
    return null;
  }
}
