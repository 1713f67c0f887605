package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The fallbacks of an HTTP request, whatever its client. */
final class HttpFallbacks {
  /** Only these go to another host by default: any other header may hold a key or a token. */
  private static final List<String> HARMLESS_HEADERS =
      Arrays.asList(
          "accept",
          "accept-charset",
          "accept-encoding",
          "accept-language",
          "cache-control",
          "content-encoding",
          "content-language",
          "content-type",
          "idempotency-key",
          "if-match",
          "if-modified-since",
          "if-none-match",
          "if-range",
          "if-unmodified-since",
          "prefer",
          "range",
          "soapaction",
          "traceparent",
          "tracestate",
          "user-agent",
          "x-correlation-id",
          "x-request-id");

  private HttpFallbacks() {}

  /** The queue whose backlog a write has to join; null if it may go to its target. */
  static @Nullable FallbackSettings backlogAhead(HttpOperation request, Rule rule) {
    for (FallbackSettings fallback : rule.fallback) {
      if (fallback instanceof FallbackSettings.Queue
          && QueuedWrites.hasBacklog(request, rule, (FallbackSettings.Queue) fallback)) {
        return fallback;
      }
    }
    return null;
  }

  private static boolean keepsOrder(HttpOperation request, Rule rule, FallbackSettings fallback) {
    FallbackSettings ahead = backlogAhead(request, rule);
    return ahead == null ? fallback instanceof FallbackSettings.Queue : fallback.equals(ahead);
  }

  static @Nullable CompletableFuture<?> start(
      HttpOperation request, CallView call, FallbackSettings fallback) throws Throwable {
    if (request.isUpgrade()) {
      return null; // Its caller needs the connection, which no other response can bring.
    }
    if (call.refusal() == Refusal.DIVERTED && !keepsOrder(request, call.rule(), fallback)) {
      return null; // An alternate would overtake the backlog, and a response would hide the loss.
    }
    if (fallback instanceof FallbackSettings.Alternate) {
      return alternate(request, call, (FallbackSettings.Alternate) fallback);
    }
    if (fallback instanceof FallbackSettings.Queue) {
      return QueuedWrites.answer(request, call, (FallbackSettings.Queue) fallback);
    }
    PlainResponse response = null;
    if (fallback instanceof FallbackSettings.Response) {
      response = fixed(request, call, (FallbackSettings.Response) fallback);
    } else if (fallback instanceof FallbackSettings.LastGood) {
      response = lastGood(request, call, (FallbackSettings.LastGood) fallback);
    }
    return response == null
        ? null
        : request.respond(response.with(HttpOperation.FALLBACK_HEADER, fallback.kind()));
  }

  private static @Nullable PlainResponse fixed(
      HttpOperation request, CallView call, FallbackSettings.Response settings) {
    if (!request.line.isSafe() && !isNamed(request, call.rule())) {
      call.warnOnce(
          "the response fallback does not apply to a "
              + request.line.method
              + " unless the selector names that method and the host");
      return null;
    }
    Map<String, List<String>> headers = new LinkedHashMap<>();
    settings.headers.forEach((name, value) -> headers.put(name, Collections.singletonList(value)));
    return new PlainResponse(
        settings.status,
        headers,
        request.line.method.equals("HEAD")
            ? new byte[0]
            : settings.body.getBytes(StandardCharsets.UTF_8));
  }

  /** So that a catch-all rule cannot report a payment as made. */
  static boolean isNamed(HttpOperation request, Rule rule) {
    return rule.selector.patterns(Kinds.HTTP).stream()
        .anyMatch(pattern -> pattern.namesMethodAndHost() && request.line.matches(pattern));
  }

  private static @Nullable PlainResponse lastGood(
      HttpOperation request, CallView call, FallbackSettings.LastGood settings) {
    Object key = request.mayHaveLastGood() ? Recording.key(request, settings) : null;
    long now = call.guard().environment().now();
    LastGood.Answer answer = key == null ? null : call.guard().answers().get(key, now, settings);
    if (answer == null) {
      return null;
    }
    return ((PlainResponse) Objects.requireNonNull(answer.value))
        .with("Age", Long.toString(TimeUnit.NANOSECONDS.toSeconds(now - answer.givenAt)));
  }

  private static @Nullable CompletableFuture<?> alternate(
      HttpOperation request, CallView call, FallbackSettings.Alternate settings) throws Throwable {
    RetrySettings retry = call.rule().retry;
    if (!request.repeatable(call).allows(retry != null && retry.idempotent)) {
      return null;
    }
    URI base = settings.url;
    if (request.destinations().include(lineOf(request, base))) {
      return null;
    }
    URI own = request.uri();
    String prefix =
        base.toString().endsWith("/")
            ? base.toString().substring(0, base.toString().length() - 1)
            : base.toString();
    URI uri =
        URI.create(
            prefix
                + request.line.path
                + (own.getRawQuery() == null ? "" : "?" + own.getRawQuery()));
    Map<String, List<String>> headers = new LinkedHashMap<>(request.requestHeaders());
    headers
        .keySet()
        .removeIf(
            name ->
                settings.forwardCredentials
                    ? name.equalsIgnoreCase("Host")
                    : !HARMLESS_HEADERS.contains(name.toLowerCase(Locale.ROOT)));
    Object failed = call.result();
    if (failed != null) {
      request.keepDuringWait(failed); // The alternate may need its place in the pool.
    }
    Destinations.Visit visit = request.destinations().begin(lineOf(request, uri));
    CompletableFuture<?> sent;
    try {
      sent = request.sendTo(uri, headers, settings.forwardCredentials, call.rule());
    } catch (Throwable failure) {
      visit.failed(failure);
      throw failure;
    } finally {
      visit.started();
    }
    if (sent == null) {
      visit.ended(Delivery.NEVER_LEFT);
      call.warnOnce(
          "the alternate fallback is not used, since the client may add credentials of its own; to let it, say forwardCredentials: true");
      return null;
    }
    return judged(request, call.rule(), sent, visit);
  }

  private static RequestLine lineOf(HttpOperation request, URI uri) {
    return new RequestLine(
        request.line.method, uri.getScheme(), uri.getHost(), uri.getPort(), uri.getRawPath());
  }

  /** An alternate that fails too is no answer. */
  private static CompletableFuture<?> judged(
      HttpOperation request, Rule rule, CompletableFuture<?> sent, Destinations.Visit visit) {
    CompletableFuture<Object> answer = new CompletableFuture<>();
    Future<?> unused =
        sent.whenComplete(
            (response, failure) -> {
              if (failure != null) {
                visit.failed(failure);
                answer.completeExceptionally(failure);
                return;
              }
              visit.ended(Delivery.ofStatus(request.status(response, null)));
              if (request.judge(rule, response, null) == Verdict.FAILURE
                  || !answer.complete(response)) {
                answer.completeExceptionally(new IOException("the alternate failed too"));
                request.discard(response);
              }
            });
    unused = answer.whenComplete((response, failure) -> sent.cancel(true));
    return answer;
  }
}
