package dev.resilience.agent.protocols.http;

import dev.resilience.agent.protocols.http.queue.HeldAnswer;
import dev.resilience.agent.protocols.http.queue.HoldTime;
import dev.resilience.agent.protocols.http.queue.Intake;
import dev.resilience.agent.protocols.http.queue.NotQueuedException;
import dev.resilience.agent.protocols.http.queue.Receipt;
import dev.resilience.agent.protocols.http.queue.Store;
import dev.resilience.agent.protocols.http.queue.StoredRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides which requests the {@code queue} fallback takes: none that it could not deliver. */
final class QueuedWrites {
  /** An intake lasts as long as its rules file. */
  private static final WeakIdentityMap<FallbackSettings, Intake> INTAKES = new WeakIdentityMap<>();

  private QueuedWrites() {}

  /** Whether the rule has a queue, and the request is one for it. */
  static boolean mayTake(HttpOperation request, Rule rule) {
    return applies(request, rule)
        && rule.fallback.stream().anyMatch(FallbackSettings.Queue.class::isInstance);
  }

  static boolean hasBacklog(HttpOperation request, Rule rule, FallbackSettings.Queue settings) {
    try {
      return applies(request, rule)
          && new Store(settings.directory).hasBacklog(request.line.target());
    } catch (IOException | OutOfMemoryError unreadable) {
      return true; // It may have one.
    }
  }

  /**
   * What the woven method returns for the 202, which comes once the request is on disk and its hold
   * is over. Null if the request is not stored, and never will be.
   */
  static @Nullable CompletableFuture<?> answer(
      HttpOperation request, CallView call, FallbackSettings.Queue settings) {
    if (!applies(request, call.rule())) {
      return null;
    }
    PlainResponse accepted =
        new PlainResponse(202, Collections.emptyMap(), new byte[0])
            .with(HttpOperation.FALLBACK_HEADER, settings.kind());
    HeldAnswer.Responder responder = () -> request.respond(accepted);
    Receipt receipt;
    try {
      Write write = new Write(request, call);
      Intake intake = INTAKES.get(settings);
      if (intake == null) {
        intake = INTAKES.putIfAbsent(settings, new Intake(call.guard().environment(), settings));
      }
      receipt = intake.add(write, HoldTime.of(call, request.beganNanos));
    } catch (NotQueuedException e) {
      call.warnOnce("a " + request.line.method + " was not queued: " + e.getMessage());
      return null;
    }
    try {
      return HeldAnswer.of(call.guard(), receipt, responder);
    } catch (Error noAnswer) {
      receipt.withdraw(); // The caller gets a failure, and may well send the request again.
      throw noAnswer;
    }
  }

  private static boolean applies(HttpOperation request, Rule rule) {
    return !request.line.isSafe() && HttpFallbacks.isNamed(request, rule);
  }

  /** A request that delivery can send just as its client would have. */
  private static final class Write implements Intake.Source {
    private final HttpOperation request;
    private final Rule rule;
    private final boolean declared;
    private final URI uri;

    Write(HttpOperation request, CallView call) throws NotQueuedException {
      this.request = request;
      rule = call.rule();
      declared = rule.retry != null && rule.retry.idempotent;
      if (!request.isBodyReplayable()) {
        throw new NotQueuedException("its body can be read only once");
      }
      if (!request.repeatable(call).allows(declared)) {
        throw new NotQueuedException("it may have arrived, and is not safe to repeat");
      }
      uri = URI.create(request.uri().toASCIIString());
      if (request.client(false) == null || uri.getRawUserInfo() != null) {
        throw new NotQueuedException(
            "its client may add credentials or cookies, which delivery would lack");
      }
      if (request.hasOwnTransport()) {
        throw new NotQueuedException(
            "its client has a proxy, TLS settings or default headers of its own, which delivery would lack");
      }
    }

    @Override
    public byte @Nullable [] body(int limit) throws NotQueuedException {
      try {
        byte[] body = request.requestBody(limit);
        return body == null || body.length > limit ? null : body;
      } catch (IOException | IllegalArgumentException e) {
        throw new NotQueuedException("its body cannot be read");
      }
    }

    @Override
    public StoredRequest request(int bodyLength) throws NotQueuedException {
      RequestLine line = request.line;
      String path = uri.getRawPath() == null || uri.getRawPath().isEmpty() ? "/" : uri.getRawPath();
      try {
        return new StoredRequest(
            rule.name,
            Repeats.toleratesLateArrival(line.method, request::requestHeader, declared),
            line.method,
            line.scheme,
            line.host,
            line.port,
            uri.getRawQuery() == null ? path : path + "?" + uri.getRawQuery(),
            request.headersAsSent(),
            bodyLength);
      } catch (IllegalArgumentException e) {
        throw new NotQueuedException("it is not a valid HTTP/1.1 request");
      }
    }
  }
}
