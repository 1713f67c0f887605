package dev.resilience.agent.clients.jetty;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives the outcome of a whole call to the application's listeners. */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only tells the listeners.
final class Completion {
  final Listeners listeners;

  /** The body that the listeners were given from memory, if they were. */
  volatile byte @Nullable [] replayedBody;

  private final Api api;
  private final Object request;

  /** Completes once the application has read a response from memory, or has aborted that. */
  private final CompletableFuture<Boolean> replayed = new CompletableFuture<>();

  Completion(Listeners listeners, Object request) {
    this.listeners = listeners;
    this.request = request;
    api = listeners.api;
  }

  /** Takes the call's reply or its failure, and the attempt that it came from, if any. */
  void complete(@Nullable Attempt last, @Nullable Reply reply, @Nullable Throwable failure) {
    Object failedResult = last == null ? null : last.resultWith(failure);
    Reply passedOn = last != null && last.response.passesOn() ? last.reply : null;
    if (last != null && passedOn != null && (reply != null || failedResult != null)) {
      last.ended.thenAccept(this::end);
      return;
    }
    Reply held = last != null && failedResult != null ? last.reply : reply;
    if (held != null && held.body != null) {
      replayedBody = held.body;
      listeners.replay(held.response, held.body, replayed);
    }
    if (failedResult != null) {
      end(failedResult);
    } else if (held != null && held.body != null) {
      replayed.whenComplete(
          (whole, stopped) -> end(api.make("Result", request, null, held.response, stopped)));
    } else {
      Object response = passedOn != null ? passedOn.response : api.newResponse(request);
      end(api.make("Result", request, failure, response, failure));
    }
  }

  void abortReplay(Throwable cause) {
    replayed.completeExceptionally(cause);
  }

  private void end(Object result) {
    Object response = Api.get(result, "getResponse");
    Object failure = Api.call(result, "getResponseFailure");
    if (failure == null) {
      listeners.tell("notifySuccess", response);
    } else {
      listeners.tell("notifyFailure", response, failure);
    }
    listeners.tell("notifyComplete", result);
  }
}
