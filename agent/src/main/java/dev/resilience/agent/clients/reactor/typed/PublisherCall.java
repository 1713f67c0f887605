package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** One subscription to what a method returned. An attempt subscribes to that same publisher. */
abstract class PublisherCall extends MethodOperation implements StartsAttempts {
  private static final List<String> USED_UP =
      Arrays.asList(
          "org.reactivestreams.Publisher",
          "org.springframework.core.io.buffer.DataBuffer",
          "io.netty.util.ReferenceCounted");

  final Invocation invocation;
  final Context context;

  PublisherCall(MethodOperation method, Invocation invocation, Context context) {
    super(method);
    this.invocation = invocation;
    this.context = context;
  }

  /** Whether it may serve neither a second attempt nor a second caller. */
  static boolean isUsedUp(@Nullable Object value) {
    return value != null && isUsedUp(value.getClass());
  }

  private static boolean isUsedUp(@Nullable Class<?> type) {
    return type != null
        && (USED_UP.contains(type.getName())
            || isUsedUp(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(each -> isUsedUp(each)));
  }

  private boolean consumesArgument() {
    return Arrays.stream(invocation.arguments).anyMatch(argument -> isUsedUp(argument));
  }

  @Override
  public final Repeatable repeatable(CallView call) {
    if (consumesArgument()) {
      call.warnOnce(woven + " is not retried, since an argument is a publisher or a buffer");
      return Repeatable.NEVER;
    }
    return super.repeatable(call);
  }

  @Override
  public final Repeatable repeatableAtOnce(@Nullable Object[] arguments) {
    return !consumesArgument() ? super.repeatableAtOnce(arguments) : Repeatable.NEVER;
  }

  @Override
  public final @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback)
      throws Throwable {
    if (fallback instanceof FallbackSettings.Method && !call.wasRejected() && consumesArgument()) {
      call.warnOnce(
          "the method fallback answers only rejected calls of "
              + woven
              + ", since an attempt may have used up a publisher or a buffer among the arguments");
      return null;
    }
    CompletableFuture<?> answer = super.fallBack(call, fallback);
    return answer == null ? null : answerWith(answer.join(), fallback);
  }

  /** Follows what a fallback gave, which may be a publisher. */
  abstract CompletableFuture<?> answerWith(@Nullable Object answer, FallbackSettings fallback);

  /** A subscription belongs to one caller, so a timeout always cancels it. */
  @Override
  public final boolean timeoutCancels(Rule rule) {
    return true;
  }

  /** Reactor's own hook decides what becomes of an element that is dropped. */
  @Override
  public final boolean isShared(@Nullable Object receiver, Object result, @Nullable Object future) {
    return false;
  }

  @Override
  public void discard(Object result) {
    Operators.onDiscard(result, context);
  }
}
