package dev.resilience.agent.clients.jdkhttp.java11;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Runs {@code send} as {@code sendAsync}, whose attempts can overlap, and waits for it. */
final class HedgedSend extends ResilienceCall {
  private final HttpClient client;
  private final HttpRequest request;
  private final HttpResponse.BodyHandler<Object> handler;

  HedgedSend(HttpClient client, HttpRequest request, HttpResponse.BodyHandler<Object> handler) {
    this.client = client;
    this.request = request;
    this.handler = handler;
    skip = true;
  }

  @Override
  public Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    CompletableFuture<?> response = client.sendAsync(request, handler);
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
