package dev.resilience.agent.clients.servlet;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One request that the application serves. An async one keeps its permits until it is over. */
public final class ServedRequest extends Operation implements InvocationHandler, MultiPart {
  private final Environment environment;
  private final ServletApi api;
  private final Object request;
  private final Object response;

  /** The list is filled before the listener is added. Each call in it ends at most once. */
  private final List<PausedCall> held = new ArrayList<>(0);

  private volatile boolean over;

  ServedRequest(Site site, ServletApi api, Object request, Object response) {
    super(site);
    this.environment = site.rulebook.environment;
    this.api = api;
    this.request = request;
    this.response = response;
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    return thrown == null ? judgeStatus() : super.judge(rule, result, thrown);
  }

  private Verdict judgeStatus() {
    int status = (Integer) Objects.requireNonNull(api.response.call(response, "getStatus"));
    return status >= 500 && status != 501 && status != 505 ? Verdict.FAILURE : Verdict.HEALTHY;
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return true;
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (!call.wasRejected()) {
      return null;
    }
    boolean isOverRate = call.refusal() == Refusal.RATE_LIMIT;
    long nanos = isOverRate ? call.guard().limits().nanosUntilPermit() : 0;
    String seconds = Long.toString(TimeUnit.NANOSECONDS.toSeconds(nanos) + 1);
    // sendError would run the application's error page and its filters.
    api.response.call(response, "setStatus", isOverRate ? 429 : 503);
    api.response.call(response, "setHeader", "Retry-After", seconds);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public boolean continuesLater() {
    return api.request.is(request, "isAsyncStarted");
  }

  @Override
  public void pause(PausedCall paused) {
    held.add(paused);
  }

  /** A container sends no event before the dispatch that went async has returned to it. */
  void awaitCompletion() {
    if (held.isEmpty()) {
      return;
    }
    try {
      api.listen(api.request.call(request, "getAsyncContext"), this);
    } catch (RuntimeException | LinkageError fault) {
      held.forEach(PausedCall::release);
      environment.events.fault(woven, fault);
    }
  }

  /** Acts as the {@code AsyncListener}. After an error, a container may send no other event. */
  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments)
      throws ReflectiveOperationException {
    if (method.getDeclaringClass() == Object.class) {
      return method.getName().equals("equals") ? proxy == arguments[0] : method.invoke(this);
    }
    try {
      if (over) {
        return null;
      }
      if (method.getName().equals("onStartAsync")) {
        // A container forgets its listeners each time that a request goes async again.
        api.listen(api.asyncEvent.call(arguments[0], "getAsyncContext"), this);
      } else {
        over = true;
        Verdict verdict = method.getName().equals("onComplete") ? judgeStatus() : Verdict.FAILURE;
        held.forEach(paused -> paused.endAt(environment.now(), verdict));
      }
    } catch (RuntimeException fault) {
      held.forEach(PausedCall::release);
      environment.events.fault(woven, fault);
    }
    return null;
  }

  /** The timeout of a method around the container is that method's to report. */
  @Override
  public WhenStopped whenStopped() {
    return WhenStopped.KEEP_OUTCOME;
  }

  @Override
  public WhenLate whenLate() {
    return WhenLate.RUN;
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return Repeatable.NEVER;
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return false;
  }

  @Override
  public Throwable rejection(String message) {
    throw new UnsupportedOperationException("a rejected request is answered with a status");
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    throw new UnsupportedOperationException("an inbound rule has no timeout");
  }
}
