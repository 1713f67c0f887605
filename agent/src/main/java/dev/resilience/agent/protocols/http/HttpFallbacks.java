package dev.resilience.agent.protocols.http;

import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Refusal;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Starts the fallbacks of an HTTP request, whatever its client. */
final class HttpFallbacks {
  private HttpFallbacks() {}

  static @Nullable CompletableFuture<?> start(
      HttpCall<?> http, CallView call, FallbackSettings fallback) throws Throwable {
    RequestLine line = http.request.line;
    if (http.request.isUpgrade()) {
      return null; // Its caller needs the connection, which no other response can bring.
    }
    if (http.request.isCancelled()) {
      // The client fails such a call whatever it is given, even a write that has been queued.
      return null;
    }
    if (call.refusal() == Refusal.DIVERTED && !keepsOrder(line, call.rule(), fallback)) {
      return null; // An alternate would overtake the backlog, and a response would hide the loss.
    }
    if (fallback instanceof FallbackSettings.Alternate) {
      return Alternate.start(http, call, (FallbackSettings.Alternate) fallback);
    }
    if (fallback instanceof FallbackSettings.Queue) {
      return QueuedWrites.answer(http, call, (FallbackSettings.Queue) fallback);
    }
    PlainResponse response = null;
    if (fallback instanceof FallbackSettings.Response) {
      response = fixed(line, call, (FallbackSettings.Response) fallback);
    } else if (fallback instanceof FallbackSettings.LastGood) {
      response = Recording.find(http.request, call.guard(), (FallbackSettings.LastGood) fallback);
    }
    return response == null
        ? null
        : http.respond(response.with(PlainResponse.FALLBACK_HEADER, fallback.kind()));
  }

  private static boolean keepsOrder(RequestLine line, Rule rule, FallbackSettings fallback) {
    FallbackSettings ahead = QueuedWrites.backlogAhead(line, rule);
    return ahead == null ? fallback instanceof FallbackSettings.Queue : fallback.equals(ahead);
  }

  private static @Nullable PlainResponse fixed(
      RequestLine line, CallView call, FallbackSettings.Response settings) {
    if (!line.isSafe() && !line.isNamedBy(call.rule())) {
      call.warnOnce(
          "the response fallback does not apply to a "
              + line.method
              + " unless the selector names that method and the host");
      return null;
    }
    HeaderMap headers = new HeaderMap();
    settings.headers.forEach(headers::add);
    String body = line.method.equals("HEAD") ? "" : settings.body;
    return new PlainResponse(settings.status, headers, body.getBytes(StandardCharsets.UTF_8));
  }
}
