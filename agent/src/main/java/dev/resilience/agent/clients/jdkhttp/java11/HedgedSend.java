package dev.resilience.agent.clients.jdkhttp.java11;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs {@code send} as {@code sendAsync}, whose attempts can overlap, and waits for it. */
final class HedgedSend extends ResilienceCall {
  private final Supplier<Future<?>> sendAsync;

  HedgedSend(Supplier<Future<?>> sendAsync) {
    this.sendAsync = sendAsync;
    skip = true;
  }

  @Override
  public Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Future<?> response = sendAsync.get();
    try {
      return response.get();
    } catch (InterruptedException e) {
      response.cancel(true);
      throw e;
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      boolean passes =
          cause instanceof IOException
              || cause instanceof IllegalArgumentException
              || cause instanceof SecurityException;
      throw passes ? cause : new IOException(cause.getMessage(), cause);
    }
  }
}
