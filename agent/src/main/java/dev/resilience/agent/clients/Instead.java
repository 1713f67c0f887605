package dev.resilience.agent.clients;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The token of a method in whose place other code runs, outside the agent's own calls. */
public final class Instead extends ResilienceCall {
  private final Callable<@Nullable Object> body;

  public Instead(Callable<@Nullable Object> body) {
    this.body = body;
    skip = true;
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Exception {
    return body.call();
  }
}
