package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.runtime.LastGood;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.FallbackSettings;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The copy of a good response that {@code lastGood} keeps, once its body has been read whole. */
final class Recording {
  private static final int MAX_BODY = 1 << 20;

  /** The maps and lists around one header take about this much of the heap. */
  private static final int BYTES_PER_HEADER = 200;

  private final GuardView guard;
  private final FallbackSettings.LastGood settings;
  private final Object key;
  private final int status;
  private final HeaderMap headers;
  private int headerCount;
  private @Nullable BodyCopy body = new BodyCopy(MAX_BODY);

  private Recording(
      GuardView guard, FallbackSettings.LastGood settings, Object key, ResponseHead head) {
    this.guard = guard;
    this.settings = settings;
    this.key = key;
    this.status = head.status;
    this.headers = head.headers();
    headers.remove("Set-Cookie");
  }

  /** Returns where the body of this response is to be copied, or null if it is not to be kept. */
  static @Nullable Recording start(TypedRequest<?> request, CallView call, ResponseHead head) {
    FallbackSettings.LastGood settings = LastGood.settingsOf(call.rule());
    if (settings == null
        || !mayBeKept(request)
        || head.status == 304
        || Statuses.judge(call.rule(), head.status, () -> false) != Verdict.HEALTHY) {
      return null;
    }
    Object key = key(request, settings);
    if (key == null) {
      call.warnOnce(
          "lastGood keeps no answer, since the client may add credentials or cookies, or choose a proxy, of its own; if all callers get the same answer, say sameForAllCallers: true");
      return null;
    }
    Recording recording = new Recording(call.guard(), settings, key, head);
    recording.headerCount = request.headers().size() + recording.headers.size();
    if (!recording.mayBeServedAgain()) {
      recording.giveUp(); // After a 403 or a 404, the earlier answer is no longer this caller's.
      return null;
    }
    return recording;
  }

  private boolean mayBeServedAgain() {
    String caching = String.valueOf(headers.get("Cache-Control")).toLowerCase(Locale.ROOT);
    return status / 100 == 2
        && !caching.contains("no-store")
        && !ResponseHead.isEventStream(headers.first("Content-Type"));
  }

  /** Returns the answer that is kept for this request, with its age, or null if there is none. */
  static @Nullable PlainResponse find(
      TypedRequest<?> request, GuardView guard, FallbackSettings.LastGood settings) {
    Object key = mayBeKept(request) ? key(request, settings) : null;
    long now = guard.environment().now();
    LastGood.Answer answer = key == null ? null : guard.answers().get(key, now, settings);
    if (answer == null) {
      return null;
    }
    return ((PlainResponse) Objects.requireNonNull(answer.value))
        .with("Age", Long.toString(TimeUnit.NANOSECONDS.toSeconds(now - answer.givenAt)));
  }

  /** The key of an answer holds no body, so two searches that differ only there would share one. */
  private static boolean mayBeKept(TypedRequest<?> request) {
    return request.line.method.equals("GET") && !request.body().exists && !request.isUpgrade();
  }

  /**
   * The key has the client object, route, address and headers. It is null if more may tell users
   * apart.
   */
  private static @Nullable Object key(TypedRequest<?> request, FallbackSettings.LastGood settings) {
    Object route = settings.sameForAllCallers ? "" : request.networkRoute();
    if (route == null || (!settings.sameForAllCallers && request.sends.mayHideCredentials())) {
      return null;
    }
    Map<String, List<String>> headers = TraceHeaders.removedFrom(request.headers());
    Object client = new WeakIdentityMap.Identity(request.identity);
    return Arrays.asList(client, route, request.line.uri().toString(), headers);
  }

  synchronized void append(byte[] bytes, int offset, int length) {
    if (body != null && !body.tryAdd(bytes, offset, length)) {
      giveUp();
    }
  }

  private synchronized void giveUp() {
    end(false);
    guard.answers().forget(key);
  }

  /**
   * Drops the copy, and first stores it as the answer if it is whole. Only the first end counts.
   */
  synchronized void end(boolean isWhole) {
    if (body == null) {
      return;
    }
    if (isWhole) {
      PlainResponse response = new PlainResponse(status, headers, body.toByteArray());
      long size =
          body.size()
              + HeapBudget.sizeOf(key.toString() + headers)
              + (long) BYTES_PER_HEADER * headerCount;
      LastGood.Answer answer = new LastGood.Answer(response, guard.environment().now(), size);
      guard.answers().put(key, answer, settings);
    }
    body.release();
    body = null;
  }
}
