package dev.resilience.agent.clients.method;

import dev.resilience.agent.clients.results.futures.Futures;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.Rule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One call of a method that declares a class of futures which the agent cannot make. Until the
 * method returns it is a blocking call. Its caller then gets the method's own future, and the
 * attempt keeps its permit until that future gives it a verdict.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class OwnFutureOperation extends MethodOperation implements MultiPart {
  private final Environment environment = guarded.environment;

  /** The attempt of the rule that enforces, and those of shadow rules. */
  private final List<PausedCall> attempts = new ArrayList<>(1);

  OwnFutureOperation(MethodOperation method) {
    super(method);
  }

  @Override
  public boolean continuesLater() {
    return true;
  }

  @Override
  public void pause(PausedCall paused) {
    attempts.add(paused);
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    Object future = call.result();
    Rule rule = call.rule();
    if (attempts.isEmpty()) {
      return null;
    }
    if (future == null) {
      end(judge(rule, null, call.thrown()));
      return null;
    }
    Future<?> timer = failAtTimeout(rule, future);
    (rule.bulkhead == null ? follow(future) : Futures.eventualBeforeNextCall(future, environment))
        .whenComplete(
            (value, failure) -> {
              end(judge(rule, value, failure == null ? null : Causes.unwrap(failure)));
              if (timer != null) {
                timer.cancel(false);
              }
            });
    return null;
  }

  private void end(Verdict verdict) {
    attempts.forEach(attempt -> attempt.endAt(environment.now(), verdict));
  }

  /** A rule without a timeout sees a hang by its breaker's threshold for slow calls. */
  private @Nullable Future<?> failAtTimeout(Rule rule, Object future) {
    Duration limit =
        rule.timeout != null || rule.circuitBreaker == null
            ? rule.timeout
            : rule.circuitBreaker.slowCallDurationThreshold;
    Runnable fail =
        () -> {
          end(Verdict.FAILURE);
          if (rule.timeout != null && rule.cancelRunningFuture) {
            cancel(future, rule.interruptOnTimeout);
          }
        };
    return limit == null
        ? null
        : environment.schedule(
            Environment.nanos(limit),
            () -> environment.tasks.group(woven.toString()).execute(fail));
  }
}
