package dev.resilience.agent.guard.scenario;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.FallbackAnswers;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** A method under one rule, called as woven code would call it. It follows a script of replies. */
final class Target implements WovenMethod {

  private final Scenario scenario;
  private final String name;
  private final Queue<Reply> script = new ArrayDeque<>();

  /** When each attempt began, in milliseconds. */
  final List<Long> attempts = new ArrayList<>();

  int stopped;
  boolean diverts;
  Runnable inFallbackMethod = () -> {};

  /** Whether a little more of the request leaves just after its attempt has been stopped. */
  boolean movesOnceStopped;

  private long movedAt = Long.MIN_VALUE;
  Repeatable repeatable = Repeatable.SAFE;
  Admission admission = Admission.ORDINARY;
  private CompletableFuture<Object> running;

  Target(Scenario scenario, String name) {
    this.scenario = scenario;
    this.name = name;
  }

  /** Adds to the script. After its end, every attempt is answered with "ok". */
  Target will(Reply... replies) {
    script.addAll(List.of(replies));
    return this;
  }

  /** Makes one call, and returns its answer or the message of its exception. */
  String call() {
    try {
      Route route = Route.of(List.of(scenario.rule(name)), "target", null);
      boolean isAsync = scenario.driver == Driver.ASYNC;
      Object returned =
          Advice.guarded(
              isAsync ? "async" : "blocking", route, new Invocation(), () -> invoke(null, null));
      return isAsync ? await((Future<?>) returned) : (String) returned;
    } catch (Throwable thrown) {
      return thrown.getMessage();
    }
  }

  List<String> calls(int count) {
    List<String> outcomes = new ArrayList<>();
    while (outcomes.size() < count) {
      outcomes.add(call());
    }
    return outcomes;
  }

  /** Makes a call that is inside no other, and waits for its end. */
  String callFromAnotherThread() {
    return CompletableFuture.supplyAsync(this::call, task -> new Thread(task).start()).join();
  }

  /** Returns what the rule has done or, in shadow mode, would have done. */
  long counted(Count count) {
    return (scenario.driver == Driver.SHADOW ? guard().wouldHave : guard().counters).get(count);
  }

  Guard guard() {
    return scenario.rule(name).guardFor("target");
  }

  private String await(Future<?> future) throws Throwable {
    scenario.tasks.runUntil(future, TimeUnit.MINUTES.toNanos(10));
    try {
      return (String) future.get(0, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause();
    }
  }

  @Override
  public Object invoke(Object receiver, Object[] arguments) throws Throwable {
    Reply reply = script.isEmpty() ? Reply.answers("ok") : script.remove();
    attempts.add(scenario.millis());
    reply.inside().run();
    CompletableFuture<Object> future = new CompletableFuture<>();
    running = future;
    var unused =
        scenario.tasks.schedule(
            TimeUnit.MILLISECONDS.toNanos(reply.millis()),
            () -> {
              if (reply.answer() instanceof Exception thrown) {
                future.completeExceptionally(thrown);
              } else {
                future.complete(reply.answer());
              }
            });
    return scenario.driver == Driver.ASYNC ? future : await(future);
  }

  private void stop(CompletableFuture<?> attempt) {
    if (attempt.completeExceptionally(new IOException("stopped"))) {
      stopped++;
    }
  }

  @Override
  public Class<?> type() {
    return Target.class;
  }

  @Override
  public String className() {
    return Target.class.getName();
  }

  @Override
  public String name() {
    return name;
  }

  @SuppressWarnings("serial")
  private static final class RejectedException extends Exception implements Rejected {
    RejectedException(String message) {
      super(message);
    }
  }

  @SuppressWarnings("serial")
  private static final class TimedOutException extends Exception implements TimedOut {
    TimedOutException(String message) {
      super(message);
    }
  }

  /** The made-up client's description of a call. */
  private final class Invocation extends Operation
      implements RemoteCall, ApplicationCode, AsyncOperation, FallbackAnswers {
    Invocation() {
      super(Target.this);
    }

    @Override
    public Admission admission() {
      return admission;
    }

    @Override
    public boolean mayChangeThread() {
      return true;
    }

    @Override
    protected boolean isFailure(Rule rule, Throwable thrown) {
      return !(thrown instanceof IllegalArgumentException);
    }

    @Override
    public Repeatable repeatable(CallView call) {
      return repeatable;
    }

    @Override
    public Repeatable repeatableAtOnce(Object[] arguments) {
      return repeatable;
    }

    @Override
    public boolean runsSideBySide() {
      return true;
    }

    @Override
    public Throwable rejection(String message) {
      return new RejectedException(message);
    }

    @Override
    public Throwable timeout(String message, Throwable cause) {
      return new TimedOutException(message);
    }

    @Override
    public boolean mayThrow(Class<? extends Throwable> checked) {
      return true;
    }

    @Override
    public Abort abort() {
      return () -> {
        stop(running);
        movedAt = movesOnceStopped ? scenario.environment.now() : movedAt;
      };
    }

    @Override
    public long movedAt() {
      return movedAt;
    }

    @Override
    public String reasonToDivert(CallView call) {
      return diverts ? "earlier calls are still to be made" : null;
    }

    @Override
    public void cancel(Object returned, boolean mayInterrupt) {
      stop((CompletableFuture<?>) returned);
    }

    /**
     * A {@code value} fallback answers, {@code lastGood} has nothing, and a {@code method} fails.
     */
    @Override
    public CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback) {
      return switch (fallback.kind()) {
        case "value" -> CompletableFuture.completedFuture("fallback");
        case "method" -> {
          inFallbackMethod.run();
          yield CompletableFuture.failedFuture(new IOException("the fallback failed"));
        }
        default -> null;
      };
    }
  }
}
