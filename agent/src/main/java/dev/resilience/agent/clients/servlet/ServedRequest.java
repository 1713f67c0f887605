package dev.resilience.agent.clients.servlet;

import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Events;
import dev.resilience.agent.guard.Opening;
import dev.resilience.agent.guard.Operation;
import dev.resilience.agent.guard.Verdict;
import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One request that the application serves. An async one keeps its permits until it is over. */
final class ServedRequest extends Operation implements InvocationHandler {
  private final Events events;
  private final ServletApi api;
  private final Object request;
  private final Object response;

  /** Filled before the listener is added, and then only read. Each ends at most once. */
  private final List<Opening> held = new ArrayList<>(0);

  private volatile boolean over;

  ServedRequest(Site site, ServletApi api, Object request, Object response) {
    super(site);
    this.events = site.rulebook.environment.events;
    this.api = api;
    this.request = request;
    this.response = response;
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    return thrown == null ? judgeStatus() : super.judge(rule, result, thrown);
  }

  private Verdict judgeStatus() {
    int status = api.status(response);
    return status >= 500 && status != 501 && status != 505 ? Verdict.FAILURE : Verdict.HEALTHY;
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return true;
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(Call call) {
    if (call.wasRejected()) {
      call.answer(null);
      RateLimiter limiter = call.plan().limiter;
      if (limiter != null && call.wasRateLimited()) {
        api.refuse(response, 429, TimeUnit.NANOSECONDS.toSeconds(limiter.nanosUntilPermit()) + 1);
      } else {
        api.refuse(response, 503, 1);
      }
    }
    return null;
  }

  @Override
  public boolean isOpening() {
    return api.isAsync(request);
  }

  @Override
  public void suspend(Opening opening) {
    held.add(opening);
  }

  /** A container sends no event before the dispatch that went async has returned to it. */
  void awaitCompletion() {
    if (held.isEmpty()) {
      return;
    }
    try {
      api.listen(request, this);
    } catch (RuntimeException | LinkageError fault) {
      held.forEach(Opening::release);
      events.fault(reentry, fault);
    }
  }

  /** The request's {@code AsyncListener}. After an error, a container may send no other event. */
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
        api.listenAgain(arguments[0], proxy);
      } else {
        over = true;
        Verdict verdict = method.getName().equals("onComplete") ? judgeStatus() : Verdict.FAILURE;
        held.forEach(opening -> opening.end(verdict));
      }
    } catch (RuntimeException fault) {
      held.forEach(Opening::release);
      events.fault(reentry, fault);
    }
    return null;
  }

  @Override
  public boolean knowsHowToStop() {
    return false;
  }

  @Override
  public boolean mayRepeat(Call call, boolean declaredIdempotent) {
    return false;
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
