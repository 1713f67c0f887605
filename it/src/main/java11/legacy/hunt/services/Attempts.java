package legacy.hunt.services;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.function.Function;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Step;
import legacy.hunt.run.Application;
import legacy.hunt.run.Scope;
import legacy.hunt.run.Threads;

/** The insides of one run's services: each attempt runs the body of the step that called. */
public final class Attempts {
  private static final class Caller {
    final Step step;
    final Scope scope;

    Caller(Step step, Scope scope) {
      this.step = step;
      this.scope = scope;
    }
  }

  private final Application application;

  /** A question does not hold its caller, since a lastGood fallback looks inside arguments. */
  private final Map<Question, Caller> callers =
      Collections.synchronizedMap(new IdentityHashMap<>());

  private final Queue<Lease> leases = new ConcurrentLinkedQueue<>();
  private final Queue<Future<String>> sharedFutures = new ConcurrentLinkedQueue<>();

  Attempts(Application application) {
    this.application = application;
  }

  Question ask(Step step, Scope scope) {
    Question question = new Question(Answers.item(Answers.itemOfCall(step.id), scope.user));
    callers.put(question, new Caller(step, scope));
    return question;
  }

  /** Runs on this thread, and wraps an exception in the one that the method declares. */
  public <E extends Exception> String run(Question question, Function<Exception, E> wrap) throws E {
    try {
      return attempt(question, callerOf(question).scope);
    } catch (Exception failure) {
      throw wrap.apply(failure);
    }
  }

  public void runSwallowingFailures(Question question) {
    try {
      attempt(question, callerOf(question).scope);
    } catch (Exception | Error recorded) {
      // The next period tries again.
    }
  }

  public Lease lease(Question question) {
    String answer = run(question, IllegalStateException::new);
    Lease lease =
        new Lease(answer, application.strikes.next(callerOf(question).step) != Fault.FAILED_RESULT);
    leases.add(lease);
    return lease;
  }

  public CompletableFuture<String> start(Question question) {
    return Threads.start(() -> attempt(question, callerOf(question).scope.on(null)));
  }

  public CompletableFuture<String> startShared(Question question) {
    CompletableFuture<String> future = start(question);
    sharedFutures.add(future);
    return future;
  }

  void noteLostArguments() {
    application.note(Damage.ARGUMENTS_LOST, "a suspend function began with null for an argument");
  }

  void inspect(Map<Damage, String> damage) {
    if (!leases.stream().allMatch(Lease::isClosed)) {
      damage.put(Damage.LEASE_OPEN, "a method's result reached no caller, and is still open");
    }
    if (sharedFutures.stream().anyMatch(Future::isCancelled)) {
      damage.put(Damage.SHARED_FUTURE_CANCELLED, "no caller cancelled the future");
    }
  }

  private String attempt(Question question, Scope scope) throws Exception {
    Step step = callerOf(question).step;
    return application.trace.record(
        Kind.ATTEMPT,
        step,
        scope,
        inner -> {
          application.run(step.body, inner);
          return question.text;
        });
  }

  private Caller callerOf(Question question) {
    return Objects.requireNonNull(callers.get(question));
  }
}
