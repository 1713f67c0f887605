package dev.resilience.agent.clients;

import org.jspecify.annotations.Nullable;

/** The token of a method whose body is not to run. */
public final class Skipped extends ResilienceCall {
  private final @Nullable Object answer;
  private final @Nullable Throwable failure;

  private Skipped(@Nullable Object answer, @Nullable Throwable failure) {
    this.answer = answer;
    this.failure = failure;
    skip = true;
  }

  public static Skipped returning(@Nullable Object answer) {
    return new Skipped(answer, null);
  }

  public static Skipped throwing(Throwable failure) {
    return new Skipped(null, failure);
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    if (failure != null) {
      throw failure;
    }
    return answer;
  }
}
