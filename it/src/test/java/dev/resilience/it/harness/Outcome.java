package dev.resilience.it.harness;

import java.time.Duration;
import java.util.List;
import legacy.remote.Answer;
import legacy.remote.Thrown;
import org.jspecify.annotations.Nullable;

/** How a call ended. Asking for what did not happen fails the test, and shows what did. */
public final class Outcome {
  private final String name;
  private final Answer answer;

  Outcome(String name, Answer answer) {
    this.name = name;
    this.answer = answer;
  }

  public boolean returned() {
    return answer.thrown == null;
  }

  public @Nullable Object value() {
    if (!returned()) {
      throw new AssertionError(this);
    }
    return answer.value;
  }

  /** The returned value as text. */
  public String text() {
    return String.valueOf(value());
  }

  public int number() {
    return Integer.parseInt(text());
  }

  /** The returned list, each element as text. */
  public List<String> texts() {
    return ((List<?>) value()).stream().map(String::valueOf).toList();
  }

  public Thrown thrown() {
    if (returned()) {
      throw new AssertionError("expected an exception, but " + this);
    }
    return answer.thrown;
  }

  /** What was thrown, which a {@code catch} of this type must take. */
  public Thrown thrown(Class<? extends Throwable> type) {
    if (!thrown().is(type)) {
      throw new AssertionError("expected " + type.getName() + ", but " + this);
    }
    return thrown();
  }

  /** Whether the call ended in the agent's rejection. */
  public boolean rejected() {
    return !returned() && answer.thrown.message().contains("rejected the call");
  }

  /** Whether the thread's interrupt flag was set when the call ended. */
  public boolean leftInterrupted() {
    return answer.leftInterrupted;
  }

  /** As measured in the application. Fit for lower bounds: a busy machine breaks upper ones. */
  public Duration took() {
    return Duration.ofNanos(answer.nanos);
  }

  @Override
  public String toString() {
    return name + (returned() ? " returned " + answer.value : " threw " + answer.thrown);
  }
}
