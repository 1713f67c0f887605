package dev.resilience.agent.clients.results.streams;

import dev.resilience.agent.clients.method.MethodOperation;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.OpenStream;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A subscription to a method's stream. The guard's attempt ends at the first element, so nothing
 * replays or replaces a stream that has emitted.
 */
public final class StreamCall extends PublisherCall implements RemoteCall {
  private final StreamSubscription subscription;

  public StreamCall(MethodOperation method, Object source, Sources library, Signals subscriber) {
    super(method, source, library);
    subscription = new StreamSubscription(subscriber, library);
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> outcome) {
    subscription.follow(outcome);
  }

  @Override
  public CompletableFuture<?> attempt(long deadline) {
    return new StreamAttempt(subscription, library, CallStack.current().attempt());
  }

  @Override
  public void listening(Object attempt) {
    StreamAttempt begun = (StreamAttempt) attempt;
    if (!begun.isDone()) {
      library.subscribe(source, begun, begun.inside);
    }
  }

  @Override
  public long putOff(long time, long patienceNanos) {
    return matched.mayStayQuiet ? Environment.NEVER : time;
  }

  @Override
  protected boolean isCancelled() {
    return subscription.cancelled;
  }

  @Override
  public boolean runsSideBySide() {
    return false;
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    return result != null ? Verdict.HEALTHY : super.judge(rule, null, thrown);
  }

  @Override
  protected CompletableFuture<?> answerWith(@Nullable Object answer, FallbackSettings fallback) {
    if (answer == null) {
      return CompletableFuture.completedFuture(null);
    }
    if (library.isSource(answer)) {
      FallbackStream stream = new FallbackStream();
      library.subscribe(answer, stream, CallStack.current().attempt());
      return stream;
    }
    return CompletableFuture.completedFuture(
        library.sourceOf(
            fallback instanceof FallbackSettings.LastGood
                ? (List<?>) answer
                : Collections.singletonList(answer)));
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (call.verdict() == Verdict.HEALTHY
        && call.thrown() == null
        && LastGood.settingsOf(call.rule()) != null) {
      subscription.copyTo(new StreamCopy(elements -> keep(call, elements)));
    }
    return null;
  }

  private void keep(CallView call, @Nullable List<Object> elements) {
    if (elements == null) {
      keepNoAnswer(
          call,
          "with over "
              + StreamCopy.MOST
              + " elements, or with any that is null, is too large or can be used only once");
    } else {
      keepAnswer(call, elements);
    }
  }

  @Override
  public void discard(Object result) {
    if (result instanceof OpenStream) {
      ((OpenStream) result).end(null);
    } else if (result instanceof FallbackStream) {
      ((FallbackStream) result).cancel();
    }
  }
}
