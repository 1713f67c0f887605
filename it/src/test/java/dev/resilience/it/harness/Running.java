package dev.resilience.it.harness;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import legacy.remote.Answer;
import legacy.remote.Command;

/** A call in the application that may not have ended yet. */
public final class Running {
  private final App app;
  private final long id;
  private final String name;
  private final CompletableFuture<Answer> answer;

  Running(App app, long id, String name, CompletableFuture<Answer> answer) {
    this.app = app;
    this.id = id;
    this.name = name;
    this.answer = answer;
  }

  public boolean isDone() {
    return answer.isDone();
  }

  /** Interrupts the thread that makes the call. */
  public void interrupt() {
    app.send(Command.interrupt(id));
  }

  public Outcome await() {
    try {
      return new Outcome(name, answer.get(Eventually.PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      throw new AssertionError(name + " gave no answer" + app, e);
    }
  }
}
