package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.FallbackSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The copy of a good response that {@code lastGood} keeps, once its body has been read whole. */
public final class Recording {
  private static final int MAX_BODY = 1 << 20;

  /** About what the maps and lists around one header take in the heap. */
  private static final int BYTES_PER_HEADER = 200;

  private final GuardView guard;
  private final FallbackSettings.LastGood settings;
  private final Object key;
  private final int requestHeaders;
  private final int status;
  private final Map<String, List<String>> headers = HeaderMaps.create();
  private @Nullable BodyCopy body = new BodyCopy(MAX_BODY);

  private Recording(
      GuardView guard,
      FallbackSettings.LastGood settings,
      Object key,
      int requestHeaders,
      int status) {
    this.guard = guard;
    this.settings = settings;
    this.key = key;
    this.requestHeaders = requestHeaders;
    this.status = status;
  }

  static @Nullable Recording start(
      HttpOperation request,
      CallView call,
      int status,
      Supplier<Map<String, List<String>>> headers) {
    FallbackSettings.LastGood settings = LastGood.settingsOf(call.rule());
    if (settings == null
        || !request.mayHaveLastGood()
        || status == 304
        || request.judgeStatus(call.rule(), status, null) != Verdict.HEALTHY) {
      return null;
    }
    Object key = key(request, settings);
    if (key == null) {
      call.warnOnce(
          "lastGood keeps no answer, since the client may add credentials or cookies, or choose a proxy, of its own; if all callers get the same answer, say sameForAllCallers: true");
      return null;
    }
    Recording recording =
        new Recording(call.guard(), settings, key, request.requestHeaders().size(), status);
    recording.headers.putAll(headers.get());
    recording.headers.remove("Set-Cookie");
    if (HttpOperation.isEventStream(HeaderMaps.first(recording.headers, "Content-Type"))
        || status < 200
        || status > 299
        || String.valueOf(recording.headers.get("Cache-Control"))
            .toLowerCase(Locale.ROOT)
            .contains("no-store")) {
      recording.giveUp(); // After a 403 or a 404, the earlier answer is no longer this caller's.
      return null;
    }
    return recording;
  }

  /** The same client object, route, address and headers. Null if more may tell users apart. */
  static @Nullable Object key(HttpOperation request, FallbackSettings.LastGood settings) {
    Object client = request.client(settings.sameForAllCallers);
    Object route = settings.sameForAllCallers ? "" : request.networkRoute();
    if (client == null || route == null) {
      return null;
    }
    Map<String, List<String>> headers = new TreeMap<>();
    request
        .requestHeaders()
        .forEach(
            (name, values) ->
                headers
                    .computeIfAbsent(name.toLowerCase(Locale.ROOT), key -> new ArrayList<>())
                    .addAll(values));
    headers.keySet().removeIf(Recording::isTracing);
    return Arrays.asList(
        new WeakIdentityMap.Identity(client), route, request.uri().toString(), headers);
  }

  /** These differ on every request and name no user. */
  private static boolean isTracing(String name) {
    return name.equals("traceparent")
        || name.equals("tracestate")
        || name.equals("b3")
        || name.startsWith("x-b3-")
        || name.equals("x-request-id")
        || name.equals("x-correlation-id");
  }

  public synchronized void append(byte[] bytes, int offset, int length) {
    if (body != null && !body.tryAdd(bytes, offset, length)) {
      giveUp();
    }
  }

  private synchronized void giveUp() {
    abandon();
    guard.answers().forget(key);
  }

  /** Drops the copy of a body that will not be read to its end. */
  public synchronized void abandon() {
    if (body != null) {
      body.release();
      body = null;
    }
  }

  public synchronized void complete() {
    if (body != null) {
      PlainResponse response = new PlainResponse(status, headers, body.toByteArray());
      guard
          .answers()
          .put(
              key,
              new LastGood.Answer(
                  response,
                  guard.environment().now(),
                  body.size()
                      + (int) HeapBudget.sizeOf(key.toString() + headers)
                      + BYTES_PER_HEADER * (requestHeaders + headers.size())),
              settings);
      abandon();
    }
  }
}
