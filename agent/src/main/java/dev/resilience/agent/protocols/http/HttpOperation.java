package dev.resilience.agent.protocols.http;

import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.FallbackAnswers;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.FailureSettings;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request through any client. A client's adapter fills in how to read its requests and
 * responses and how to make them; what those mean is decided here.
 */
public abstract class HttpOperation extends Operation
    implements SocketObserver, RemoteCall, FallbackAnswers {
  /** Marks every response that is not the target's own. Its value is the kind of fallback. */
  public static final String FALLBACK_HEADER = "Resilience-Fallback";

  /** Marks the response of a drill. */
  public static final String INJECTED_HEADER = "Resilience-Injected";

  public final RequestLine line;
  protected final Environment environment;
  private final Site site;
  private final Upload upload;

  /** When a write began, or a little later, by {@link System#nanoTime}. The queue needs it. */
  final long beganNanos;

  /** What became of the last attempt. It is null until the request's fallbacks begin. */
  volatile @Nullable Delivery finalDelivery;

  /** It is null until the call goes to an alternate. */
  private volatile @Nullable Destinations destinations;

  protected HttpOperation(Site site, RequestLine line) {
    super(site);
    this.site = site;
    environment = site.rulebook.environment;
    upload = new Upload(environment);
    this.line = line;
    beganNanos = line.isSafe() ? 0 : System.nanoTime();
    destinations = Destinations.joinedBy(this, line);
  }

  /** The whole address, with its query. It must never reach a log. */
  protected abstract URI uri();

  /** The headers that the application set, by name. */
  protected abstract Map<String, List<String>> requestHeaders();

  /** With those that the client is sure to add and the server needs. */
  protected Map<String, List<String>> headersAsSent() {
    return requestHeaders();
  }

  /** Whether the request has a body, or may have. */
  protected abstract boolean hasBody();

  /** Whether the body, if there is one, can be sent again. */
  protected abstract boolean isBodyReplayable();

  /** The bytes of a replayable body; null if there are more than the limit. */
  protected abstract byte @Nullable [] requestBody(int limit) throws IOException;

  /** Whether the failure proves that nothing was sent, also by a redirect or a client's re-send. */
  protected abstract boolean neverLeft(Throwable thrown);

  /** The status of an outcome, or -1 if no response came. */
  protected abstract int status(@Nullable Object result, @Nullable Throwable thrown);

  /** A header of an outcome that has a status. */
  protected abstract @Nullable String responseHeader(@Nullable Object result, String name);

  /**
   * The object that stands for the caller's identity with its host, such as the client. Null if
   * credentials may be added that {@link #requestHeaders} does not show.
   *
   * @param evenSo the rule says that all callers get the same answer
   */
  protected abstract @Nullable Object client(boolean evenSo);

  /**
   * All that decides who the server takes the caller for, besides the client object and the
   * headers: the proxy, the local address and the like. It is equal for equal routes, and refers to
   * no class of the application. Null if code of the application's chooses the route for each
   * request.
   */
  protected abstract @Nullable Object networkRoute();

  /** Whether the client has a proxy, TLS keys or trust, or default headers of its own. */
  protected boolean hasOwnTransport() {
    return false;
  }

  /** What the woven method would return for this response. */
  protected abstract CompletableFuture<?> respond(PlainResponse response) throws Throwable;

  /**
   * Sends the request elsewhere through the same client, so that it passes that host's own guard,
   * and gives what the woven method would return, marked with {@link #FALLBACK_HEADER}. Null if the
   * client would add credentials of its own although they are not to be forwarded.
   *
   * @param rule says which statuses are failures; such a response will be discarded
   */
  protected abstract @Nullable CompletableFuture<?> sendTo(
      URI uri, Map<String, List<String>> headers, boolean forwardCredentials, Rule rule)
      throws Throwable;

  /** The first value of a request header. */
  protected @Nullable String requestHeader(String name) {
    for (Map.Entry<String, List<String>> header : requestHeaders().entrySet()) {
      if (name.equalsIgnoreCase(header.getKey()) && !header.getValue().isEmpty()) {
        return header.getValue().get(0);
      }
    }
    return null;
  }

  /** Whether the request asks for the connection itself, as a WebSocket's handshake does. */
  protected final boolean isUpgrade() {
    return line.method.equals("CONNECT")
        || requestHeader("Upgrade") != null
        || requestHeader("Sec-WebSocket-Key") != null;
  }

  /** Whether a response of this type is a stream of server-sent events, which need never end. */
  public static boolean isEventStream(@Nullable String contentType) {
    String type = "text/event-stream";
    return contentType != null && contentType.regionMatches(true, 0, type, 0, type.length());
  }

  /** The key of an answer holds no body, so two searches that differ only there would share one. */
  final boolean mayHaveLastGood() {
    return line.method.equals("GET") && !hasBody() && !isUpgrade();
  }

  /** The progress of the request's body. */
  protected Upload upload() {
    return upload;
  }

  @Override
  public final long movedAt() {
    return upload().movedAt();
  }

  @Override
  public boolean followsWrites() {
    return hasBody();
  }

  @Override
  public final void wrote(int bytes, BlockedSocket socket) {
    upload()
        .moved(
            bytes,
            () ->
                stoppedBy().closesSocket
                    ? SendQueues.key(socket.localPort(), socket.address())
                    : 0);
  }

  /** The guards that this request passes. */
  public final Route route(ApiNames client) {
    List<ActiveRule> matching =
        site.rulebook.current().derive(HttpRules.class, HttpRules::new).matching(line, client);
    return matching.isEmpty()
        ? Route.NONE
        : Route.of(matching, line.target(), this::requestHeader, callerName());
  }

  /** The thread that asked for the request, if it is not the one that sends it. */
  protected @Nullable String callerName() {
    return null;
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    int status = status(result, thrown);
    if (status < 0) {
      return super.judge(rule, result, thrown);
    }
    String type = mayBeSoapFault(status) ? responseHeader(result, "Content-Type") : null;
    return judgeStatus(rule, status, type);
  }

  /** Only then does {@link #judgeStatus} need the content type. */
  protected static boolean mayBeSoapFault(int status) {
    return status == 500;
  }

  protected final Verdict judgeStatus(Rule rule, int status, @Nullable String contentType) {
    FailureSettings failures = rule.failures;
    if (failures.ignoreStatuses != null && failures.ignoreStatuses.contains(status)) {
      return Verdict.IGNORED;
    }
    boolean failed =
        failures.recordStatuses != null
            ? failures.recordStatuses.contains(status)
            : status == 408
                || status == 429
                || (status >= 500
                    && status < 600
                    && status != 501
                    && status != 505
                    && !isSoapFault(status, contentType));
    return failed ? Verdict.FAILURE : Verdict.HEALTHY;
  }

  /** SOAP reports business faults with a 500, in XML or in MTOM's wrapping of it. */
  private boolean isSoapFault(int status, @Nullable String contentType) {
    if (!mayBeSoapFault(status) || contentType == null) {
      return false;
    }
    String answer = contentType.toLowerCase(Locale.ROOT);
    String asked = requestHeader("Content-Type");
    return answer.contains("xml")
        && !answer.contains("xhtml")
        && (requestHeader("SOAPAction") != null
            || (asked != null && asked.toLowerCase(Locale.ROOT).contains("soap+xml")));
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return Causes.include(thrown, IOException.class);
  }

  @Override
  public String describe(@Nullable Object result, @Nullable Throwable thrown) {
    int status = status(result, thrown);
    return status < 0 ? super.describe(result, thrown) : "HTTP " + status;
  }

  @Override
  public boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    int status = status(result, thrown);
    return status < 0
        ? super.isWorthRetrying(retry, verdict, result, thrown)
        : verdict == Verdict.FAILURE && retry.retryStatuses.contains(status);
  }

  @Override
  public Repeatable repeatable(CallView call) {
    Delivery worst = deliveryOf(call);
    Destinations others = destinations;
    if (others != null) {
      worst = worst.orWorse(others.worstBesides(this));
    }
    if (worst == Delivery.NEVER_LEFT) {
      return leavesUnsentBodyWhole() || isBodyReplayable() ? Repeatable.SAFE : Repeatable.NEVER;
    }
    if (!isBodyReplayable()) {
      return Repeatable.NEVER;
    }
    return Repeatable.safeIf(
        toleratesLateArrival(false)
            || (worst == Delivery.FINISHED && Repeats.isIdempotent(line.method)));
  }

  /** Whether the client reads nothing of a body until it has a connection to write to. */
  protected boolean leavesUnsentBodyWhole() {
    return false;
  }

  /** Whether the client itself has sent the request again after it lost a connection. */
  protected boolean wasResentByClient() {
    return false;
  }

  final Destinations destinations() {
    Destinations known = destinations;
    if (known == null) {
      known = new Destinations(line);
      destinations = known;
    }
    return known;
  }

  /** Of two DELETEs, or two POSTs with one key, the second may fail quickly and so win. */
  @Override
  public final Repeatable repeatableAtOnce(@Nullable Object[] arguments) {
    return isBodyReplayable() && !isUpgrade() ? Repeatable.safeIf(line.isSafe()) : Repeatable.NEVER;
  }

  @Override
  public final String addressOf(String path) {
    return line.scheme + "://" + line.target() + path;
  }

  /** Whether it may be sent again while an earlier copy is still running. */
  final boolean toleratesLateArrival(boolean declared) {
    return Repeats.toleratesLateArrival(line.method, this::requestHeader, declared);
  }

  /** The last attempt alone decides, since each earlier one has already been found repeatable. */
  private Delivery deliveryOf(CallView call) {
    Throwable thrown = call.thrown();
    if (call.wasRejected() || (thrown != null && neverLeft(thrown))) {
      return Delivery.NEVER_LEFT;
    }
    int status = status(call.result(), thrown);
    return status < 0 || wasResentByClient() ? Delivery.MAY_BE_RUNNING : Delivery.ofStatus(status);
  }

  @Override
  public long retryAfterNanos(@Nullable Object result, @Nullable Throwable thrown) {
    String header = status(result, thrown) < 0 ? null : responseHeader(result, "Retry-After");
    return header == null ? -1 : RetryAfter.nanos(header, System.currentTimeMillis());
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return IOException.class.isAssignableFrom(checked);
  }

  @Override
  public Throwable rejection(String message) {
    return IoFailures.rejection(message);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return IoFailures.timeout(message, cause);
  }

  @Override
  public Object injectedStatus(CallView call, int status) throws Throwable {
    return respond(PlainResponse.injected(status)).get();
  }

  @Override
  public final @Nullable String reasonToDivert(CallView call) {
    return HttpFallbacks.backlogAhead(this, call.rule()) == null
        ? null
        : "earlier writes are still queued, and it may not overtake them";
  }

  @Override
  public final boolean blocksToDivert(Rule rule) {
    return QueuedWrites.mayTake(this, rule);
  }

  @Override
  public final @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback)
      throws Throwable {
    if (finalDelivery == null && !line.isSafe()) {
      finalDelivery = deliveryOf(call);
    }
    return HttpFallbacks.start(this, call, fallback);
  }

  /** Where the body of this response is to be copied for {@code lastGood}; null if nowhere. */
  protected final @Nullable Recording recording(
      CallView call, int status, Supplier<Map<String, List<String>>> headers) {
    return !call.rule().fallback.isEmpty() ? Recording.start(this, call, status, headers) : null;
  }
}
