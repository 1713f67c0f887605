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

  private final TypedRequest<?> request;
  private final Rule rule;

  /** Whether the caller would otherwise be told that its write was never sent. */
  private final boolean isFirstToArrive;

  private Alternate(HttpCall<?> http, FallbackSettings.Alternate settings, Rule rule) {
    this.request = http.request;
    this.isFirstToArrive = http.finalState == SendState.NEVER_LEFT;
    String base = settings.url.toString().replaceFirst("/$", "");
    this.uri = URI.create(base + request.line.pathAndQuery());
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
    if (settings.url.getHost() == null && !request.reachesHostsWithUnderscores()) {
      call.warnOnce(
          "the alternate fallback is not used, since this client cannot call a host with an underscore");
      return null;
    }
    Alternate to = new Alternate(http, settings, call.rule());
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
      visit.skipped();
      call.warnOnce(
          "the alternate fallback is not used, since the client may add credentials of its own; to let it, say forwardCredentials: true");
      return null;
    }
    return to.judged(request, sent, visit);
  }

  /**
   * Whether a response is no answer, and will be discarded. A failure is the answer all the same if
   * a write has arrived only here, and may not be repeated.
   */
  public boolean discards(ResponseHead head) {
    return request.hasFailed(rule, head)
        && (!isFirstToArrive
            || request.repeatableAfter(SendState.ofStatus(head.status)).allowsUnder(rule));
  }

  private <R> CompletableFuture<?> judged(
      TypedRequest<R> typed, CompletableFuture<? extends R> sent, Destinations.Visit visit) {
    CompletableFuture<Object> answer = new CompletableFuture<>();
    Future<?> unused =
        sent.thenApply(typed::markedAsAlternate)
            .whenComplete(
                (response, failure) -> {
                  if (failure != null) {
                    visit.failed(failure);
                    answer.completeExceptionally(Causes.unwrap(failure));
                    return;
                  }
                  ResponseHead head = typed.head(response);
                  visit.answered(head.status);
                  if (discards(head) || !answer.complete(response)) {
                    answer.completeExceptionally(new IOException("the alternate failed too"));
                    typed.discard(response);
                  }
                });
    unused = answer.whenComplete((response, failure) -> sent.cancel(true));
    return answer;
  }
}
