package dev.resilience.agent.clients.apache;

import dev.resilience.agent.protocols.http.TypedRequest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How an async attempt ended: with what the caller's consumer makes, or with a body held back.
 *
 * @param <H> the version's HttpResponse
 */
public final class Reply<H> {
  public final H head;

  /** This is complete unless the response is a stream of events, whose attempt ends at its head. */
  public final CompletableFuture<?> made;

  private final byte @Nullable [] held;

  Reply(H head, CompletableFuture<?> made, byte @Nullable [] held) {
    this.head = head;
    this.made = made;
    this.held = held;
  }

  /** Returns the HttpResponse of an attempt's result. A classic client's result is that itself. */
  public static Object headOf(Object result) {
    return result instanceof Reply ? ((Reply<?>) result).head : result;
  }

  /** Returns a response that the agent has made. */
  public static <H> CompletableFuture<Reply<H>> inMemory(H head, byte[] body) {
    return CompletableFuture.completedFuture(new Reply<>(head, new CompletableFuture<>(), body));
  }

  /**
   * Returns the future of what the caller's consumer makes of this response.
   *
   * @param replay gives the consumer the head and a body that was held back
   */
  public CompletableFuture<?> deliver(
      TypedRequest<?> request, Function<byte[], CompletableFuture<?>> replay) {
    if (held == null) {
      return made;
    }
    if (request.answerHasBegun) {
      return TypedRequest.failed(new IOException("resilience: the alternate's response broke off"));
    }
    request.answerHasBegun = true;
    return replay.apply(held);
  }
}
