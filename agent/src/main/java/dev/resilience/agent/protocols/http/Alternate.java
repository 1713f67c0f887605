package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.CallView;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The request that the {@code alternate} fallback sends to another host. */
public final class Alternate {
  /** Only these go to another host by default: any other header may hold a key or a token. */
  private static final Pattern HARMLESS_HEADER =
      Pattern.compile(
          "accept(-charset|-encoding|-language)?|cache-control|content-(encoding|language|type)"
              + "|idempotency-key|if-(match|modified-since|none-match|range|unmodified-since)"
              + "|prefer|range|soapaction|traceparent|tracestate|user-agent"
              + "|x-correlation-id|x-request-id",
          Pattern.CASE_INSENSITIVE);

  public final URI uri;
  public final HeaderMap headers;
  public final boolean forwardCredentials;

  /** The rule says which statuses are failures. Such a response will be discarded. */
  public final Rule rule;

  private Alternate(TypedRequest<?> request, FallbackSettings.Alternate settings, Rule rule) {
    String base = settings.url.toString().replaceFirst("/$", "");
    String query = request.line.uri().getRawQuery();
    this.uri = URI.create(base + request.line.path + (query == null ? "" : "?" + query));
    this.forwardCredentials = settings.forwardCredentials;
    this.rule = rule;
    this.headers = request.headers();
    headers.remove("Host");
    headers
        .keySet()
        .removeIf(name -> !forwardCredentials && !HARMLESS_HEADER.matcher(name).matches());
  }

  /** Sends the request, or returns null if it may not go there. */
  static <R> @Nullable CompletableFuture<?> start(
      HttpCall<R> http, CallView call, FallbackSettings.Alternate settings) throws Throwable {
    TypedRequest<R> request = http.request;
    if (!http.repeatable(call).allowsUnder(call.rule())
        || http.destinations().include(new RequestLine(request.line.method, settings.url))) {
      return null;
    }
    Alternate to = new Alternate(request, settings, call.rule());
    Object failed = call.result();
    if (failed != null) {
      http.keepDuringWait(failed); // The alternate may need its place in the pool.
    }
    Destinations.Visit visit =
        http.destinations().begin(new RequestLine(request.line.method, to.uri));
    CompletableFuture<? extends R> sent;
    try {
      sent = request.sendTo(to);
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
    return to.judged(request, sent, visit);
  }

  /** An alternate that fails too is no answer. */
  private <R> CompletableFuture<?> judged(
      TypedRequest<R> request, CompletableFuture<? extends R> sent, Destinations.Visit visit) {
    CompletableFuture<Object> answer = new CompletableFuture<>();
    Future<?> unused =
        sent.thenApply(request::markedAsAlternate)
            .whenComplete(
                (response, failure) -> {
                  if (failure != null) {
                    visit.failed(failure);
                    answer.completeExceptionally(Causes.unwrap(failure));
                    return;
                  }
                  ResponseHead head = request.head(response);
                  visit.ended(Delivery.ofStatus(head.status));
                  if (request.hasFailed(rule, head) || !answer.complete(response)) {
                    answer.completeExceptionally(new IOException("the alternate failed too"));
                    request.discard(response);
                  }
                });
    unused = answer.whenComplete((response, failure) -> sent.cancel(true));
    return answer;
  }
}
