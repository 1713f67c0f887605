package dev.resilience.agent.protocols.http;

import dev.resilience.agent.protocols.http.queue.HeldAnswer;
import dev.resilience.agent.protocols.http.queue.HoldTime;
import dev.resilience.agent.protocols.http.queue.NotQueuedException;
import dev.resilience.agent.protocols.http.queue.QueueWriter;
import dev.resilience.agent.protocols.http.queue.Receipt;
import dev.resilience.agent.protocols.http.queue.Store;
import dev.resilience.agent.protocols.http.queue.StoredRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides which requests the {@code queue} fallback takes: none that it could not deliver. */
final class QueuedWrites {
  /** A writer lasts as long as its rules file. */
  private static final WeakIdentityMap<FallbackSettings, QueueWriter> WRITERS =
      new WeakIdentityMap<>();

  private QueuedWrites() {}

  /** Whether the rule has a queue, and the request is one for it. */
  static boolean mayTake(RequestLine line, Rule rule) {
    return !line.isSafe()
        && rule.fallback.stream().anyMatch(FallbackSettings.Queue.class::isInstance)
        && line.isNamedBy(rule);
  }

  /** Returns the queue whose backlog a write has to join, or null if it may go to its target. */
  static @Nullable FallbackSettings backlogAhead(RequestLine line, Rule rule) {
    if (!mayTake(line, rule)) {
      return null;
    }
    for (FallbackSettings fallback : rule.fallback) {
      if (fallback instanceof FallbackSettings.Queue
          && hasBacklog(line, (FallbackSettings.Queue) fallback)) {
        return fallback;
      }
    }
    return null;
  }

  private static boolean hasBacklog(RequestLine line, FallbackSettings.Queue settings) {
    try {
      return new Store(settings.directory).hasBacklog(line.target());
    } catch (IOException | OutOfMemoryError unreadable) {
      return true; // It may have one.
    }
  }

  /**
   * Returns the future of the 202, which comes once the request is on disk and its hold is over. It
   * is null if the request is not stored, and never will be.
   */
  static @Nullable CompletableFuture<?> answer(
      HttpCall<?> http, CallView call, FallbackSettings.Queue settings) {
    RequestLine line = http.request.line;
    if (!mayTake(line, call.rule())) {
      return null;
    }
    PlainResponse accepted =
        PlainResponse.empty(202).with(PlainResponse.FALLBACK_HEADER, settings.kind());
    HeldAnswer.Responder responder = () -> http.respond(accepted);
    Receipt receipt;
    try {
      requireDeliverable(http, call);
      QueueWriter writer = WRITERS.get(settings);
      if (writer == null) {
        writer =
            WRITERS.putIfAbsent(settings, new QueueWriter(call.guard().environment(), settings));
      }
      receipt =
          writer.add(
              http.request.body()::copy,
              length -> stored(http.request, call.rule(), length),
              HoldTime.of(call, http.beganNanos));
    } catch (NotQueuedException e) {
      call.warnOnce("a " + line.method + " was not queued: " + e.getMessage());
      return null;
    }
    try {
      return HeldAnswer.of(call.guard(), receipt, responder);
    } catch (Error noAnswer) {
      receipt.withdraw(); // The caller gets a failure, and may well send the request again.
      throw noAnswer;
    }
  }

  /** Throws unless delivery can send the request just as its client would have. */
  private static void requireDeliverable(HttpCall<?> http, CallView call)
      throws NotQueuedException {
    TypedRequest<?> request = http.request;
    if (!request.body().isReplayable()) {
      throw new NotQueuedException("its body can be read only once");
    }
    if (!http.repeatable(call).allowsUnder(call.rule())) {
      throw new NotQueuedException("it may have arrived, and is not safe to repeat");
    }
    if (request.sends.mayHideCredentials() || request.line.uri().getRawUserInfo() != null) {
      throw new NotQueuedException(
          "its client may add credentials or cookies, which delivery would lack");
    }
    if (request.hasOwnTransport()) {
      throw new NotQueuedException(
          "its client has a proxy, TLS settings or default headers of its own, which delivery would lack");
    }
  }

  private static StoredRequest stored(TypedRequest<?> request, Rule rule, int bodyLength) {
    RequestLine line = request.line;
    return new StoredRequest(
        rule.name,
        request.toleratesLateArrival(rule.retry != null && rule.retry.idempotent),
        line.method,
        line.scheme,
        line.host,
        line.port,
        new RequestLine(line.method, URI.create(line.uri().toASCIIString())).pathAndQuery(),
        request.headersAsSent(),
        bodyLength);
  }
}
