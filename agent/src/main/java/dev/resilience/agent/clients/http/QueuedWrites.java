package dev.resilience.agent.clients.http;

import dev.resilience.agent.clients.http.queue.Intake;
import dev.resilience.agent.clients.http.queue.NotQueuedException;
import dev.resilience.agent.clients.http.queue.Store;
import dev.resilience.agent.clients.http.queue.StoredRequest;
import dev.resilience.agent.guard.Call;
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
  /** An intake lasts as long as its rules file, and its threads end when idle. */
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
    } catch (IOException unreadable) {
      return true; // It may have one.
    }
  }

  /** What the woven method returns for the 202; null if the request is not stored. */
  static @Nullable CompletableFuture<?> answer(
      HttpOperation request, Call call, FallbackSettings.Queue settings) throws Throwable {
    PlainResponse accepted = store(request, call, settings);
    return accepted == null
        ? null
        : request.respond(accepted.with(HttpOperation.FALLBACK_HEADER, settings.kind()));
  }

  /** The 202, once the request is on disk; null if it is not, and never will be. */
  static @Nullable PlainResponse store(
      HttpOperation request, Call call, FallbackSettings.Queue settings) {
    if (!applies(request, call.plan().rule)) {
      return null;
    }
    try {
      StoredRequest stored = copy(request, call, settings);
      Intake intake = INTAKES.get(settings);
      if (intake == null) {
        intake = INTAKES.putIfAbsent(settings, new Intake(call.guard().environment, settings));
      }
      intake.add(stored);
      return new PlainResponse(202, Collections.emptyMap(), new byte[0]);
    } catch (NotQueuedException e) {
      call.warnOnce("a " + request.line.method + " was not queued: " + e.getMessage());
      return null;
    }
  }

  private static boolean applies(HttpOperation request, Rule rule) {
    return !request.line.isSafe() && HttpFallbacks.isNamed(request, rule);
  }

  private static StoredRequest copy(
      HttpOperation request, Call call, FallbackSettings.Queue settings) throws NotQueuedException {
    Rule rule = call.plan().rule;
    boolean declared = rule.retry != null && rule.retry.idempotent;
    if (!request.isBodyReplayable()) {
      throw new NotQueuedException("its body can be read only once");
    }
    if (!request.mayRepeat(call, declared)) {
      throw new NotQueuedException("it may have arrived, and is not safe to repeat");
    }
    URI uri = URI.create(request.uri().toASCIIString());
    if (request.client(false) == null || uri.getRawUserInfo() != null) {
      throw new NotQueuedException(
          "its client may add credentials or cookies, which delivery would lack");
    }
    if (request.hasOwnTransport()) {
      throw new NotQueuedException(
          "its client has a proxy, TLS settings or default headers of its own, which delivery would lack");
    }
    RequestLine line = request.line;
    String path = uri.getRawPath() == null || uri.getRawPath().isEmpty() ? "/" : uri.getRawPath();
    try {
      byte[] body = request.requestBody((int) Math.min(settings.maxSize, StoredRequest.MAX_BODY));
      if (body != null) {
        return new StoredRequest(
            rule.name,
            request.isIdempotent(declared),
            line.method,
            line.scheme,
            line.host,
            line.port,
            uri.getRawQuery() == null ? path : path + "?" + uri.getRawQuery(),
            request.headersAsSent(),
            body);
      }
    } catch (IOException e) {
      throw new NotQueuedException("its body cannot be read");
    } catch (IllegalArgumentException e) {
      throw new NotQueuedException("it is not a valid HTTP/1.1 request");
    }
    throw new NotQueuedException("its body is larger than maxSize or 16 MB");
  }
}
