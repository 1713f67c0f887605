package legacy.hunt.services;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import kotlin.ResultKt;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import org.jspecify.annotations.Nullable;

/**
 * The state machine that Kotlin's compiler makes of a suspend function. The function returns a
 * marker, and is later entered again with this object and with null for its other arguments.
 */
public final class Suspension implements Continuation<Object> {
  private final Continuation<Object> caller;
  private final Function<Suspension, Object> reenter;

  /** Is set just before the function is entered again, which takes it. */
  private final AtomicReference<@Nullable Object> result = new AtomicReference<>();

  /** As in the compiler's class, the sign bit is set while the function is entered again. */
  @SuppressWarnings("UnusedVariable")
  private volatile int label;

  private Suspension(Continuation<Object> caller, Function<Suspension, Object> reenter) {
    this.caller = caller;
    this.reenter = reenter;
  }

  /** The body of the suspend function. */
  public static Object enter(
      Attempts attempts,
      @Nullable Question question,
      Continuation<Object> caller,
      Function<Suspension, Object> reenter) {
    Object result =
        caller instanceof Suspension ? ((Suspension) caller).result.getAndSet(null) : null;
    if (result != null) {
      ResultKt.throwOnFailure(result);
      return result;
    }
    if (question == null) {
      attempts.noteLostArguments();
      throw new NullPointerException("question");
    }
    Suspension suspension = new Suspension(caller, reenter);
    var unused =
        attempts
            .start(question)
            .handle((value, failure) -> failure == null ? value : ResultKt.createFailure(failure))
            .thenAccept(suspension::resumeWith);
    return IntrinsicsKt.getCOROUTINE_SUSPENDED();
  }

  @Override
  public void resumeWith(Object value) {
    result.set(value);
    label = Integer.MIN_VALUE;
    Object outcome;
    try {
      outcome = reenter.apply(this);
    } catch (Exception | Error thrown) {
      outcome = ResultKt.createFailure(thrown);
    }
    caller.resumeWith(outcome);
  }

  @Override
  public CoroutineContext getContext() {
    return EmptyCoroutineContext.INSTANCE;
  }

  /** The outermost caller of a suspend function, which waits for its outcome. */
  static final class Waiter implements Continuation<Object> {
    private final CompletableFuture<Object> outcome = new CompletableFuture<>();

    /** Takes what the function returned, which is its value unless it has suspended. */
    Object await(Object returned) throws Exception {
      if (returned != IntrinsicsKt.getCOROUTINE_SUSPENDED()) {
        return returned;
      }
      Object result = outcome.get();
      ResultKt.throwOnFailure(result);
      return result;
    }

    @Override
    public void resumeWith(Object result) {
      outcome.complete(result);
    }

    @Override
    public CoroutineContext getContext() {
      return EmptyCoroutineContext.INSTANCE;
    }
  }
}
