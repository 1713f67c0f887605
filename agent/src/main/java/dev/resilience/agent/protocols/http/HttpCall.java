package dev.resilience.agent.protocols.http;

import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.addresses.HungAddresses;
import dev.resilience.agent.protocols.addresses.TriesEachAddress;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.FallbackAnswers;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request as the guards see it, whatever its client. A client whose calls are async, or
 * spread over several methods, extends this class to add that interface.
 *
 * @param <R> the client's response
 */
public class HttpCall<R> extends Operation
    implements SocketObserver, RemoteCall, FallbackAnswers, TriesEachAddress {
  final TypedRequest<R> request;

  /** When a write began, or a little later, by {@link System#nanoTime}. The queue needs it. */
  final long beganNanos;

  /** What became of the last attempt. It is null until the request's fallbacks begin. */
  volatile @Nullable SendState finalState;

  /** The servers that the call has gone to. It is null until the call goes to an alternate. */
  private volatile @Nullable Destinations destinations;

  /** The host's addresses, if the client goes on to the next when one does not answer. */
  private volatile List<InetAddress> addresses = Collections.emptyList();

  private volatile boolean wasCancelledAtStart;

  /** The call of a library that retries by itself, if this request is made inside one. */
  private final @Nullable LibraryCall library = LibraryCall.current();

  public HttpCall(TypedRequest<R> request) {
    super(request.site);
    this.request = request;
    beganNanos = request.line.isSafe() ? 0 : System.nanoTime();
    Destinations joined = Destinations.joinedBy(this);
    if (joined != null) {
      destinations = joined;
    }
    if (library != null) {
      request.sends.earlierAttempts = library.next(request.line);
    }
  }

  /** Finds the guards that the request passes. */
  public final Route route(ApiNames client) {
    noteStart(); // A shadow rule judges the call without a call of beforeAttempt.
    HttpRules rules = request.site.rulebook.current().derive(HttpRules.class, HttpRules::new);
    HttpRules.Match match = rules.match(request.line, client);
    return match.rules.isEmpty() || request.isForStaticInitializer || request.staysInClient()
        ? Route.NONE
        : match.route(request);
  }

  /** Guards a blocking call, and returns the woven method's token. */
  public static @Nullable ResilienceCall guard(
      TypedRequest<?> request, ApiNames client, Object receiver, Object[] arguments) {
    HttpCall<?> call = new HttpCall<>(request);
    return call.enter(call.route(client), receiver, arguments);
  }

  /** Hands a blocking call to its guards. A call with none is noted too, so that hooks find it. */
  public final @Nullable ResilienceCall enter(
      Route route, @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (CallStack.current().isInOwnCall()) {
      return null;
    }
    ResilienceCall token = Calls.get().blocking(route, this, receiver, arguments);
    return token != null ? token : Calls.get().marked(request.site.rulebook.environment, this);
  }

  @SuppressWarnings("unchecked") // The woven method and the fallbacks give only the client's type.
  private R typed(Object result) {
    return (R) result;
  }

  private @Nullable ResponseHead head(@Nullable Object result, @Nullable Throwable thrown) {
    return request.head(result == null ? null : typed(result), thrown);
  }

  private void noteStart() {
    if (request.isCancelled()) {
      wasCancelledAtStart = true;
    }
  }

  /** A call that was over before its attempt began says nothing about the server. */
  private @Nullable Throwable ownTimeout(Throwable thrown) {
    return wasCancelledAtStart ? null : request.ownTimeout(thrown);
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    if (thrown != null && request.isCallersFault(thrown)) {
      return Verdict.IGNORED;
    }
    ResponseHead head = head(result, thrown);
    if (head == null) {
      Throwable timeout = thrown == null ? null : ownTimeout(thrown);
      return super.judge(rule, result, timeout != null ? timeout : thrown);
    }
    if (isListed(thrown, rule.failures.ignoreExceptions)) {
      return Verdict.IGNORED;
    }
    return isListed(thrown, rule.failures.recordExceptions)
        ? Verdict.FAILURE
        : request.judge(rule, head);
  }

  /**
   * Whether a list names the exception with which a client reports a status. A list that covers
   * every {@code IOException} is meant for broken connections, and would take in each 404.
   */
  private static boolean isListed(@Nullable Throwable thrown, List<String> classNames) {
    return thrown != null
        && classNames.stream()
            .anyMatch(name -> Causes.isA(thrown, name) && !Causes.isA(new IOException(), name));
  }

  @Override
  public boolean wasAnsweredByClient(@Nullable Object result, @Nullable Throwable thrown) {
    ResponseHead head = head(result, thrown);
    return head != null && head.isClientsOwn;
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return Causes.include(thrown, IOException.class);
  }

  @Override
  protected final boolean isCancellation(Throwable thrown) {
    return request.isCancelled() ? ownTimeout(thrown) == null : super.isCancellation(thrown);
  }

  @Override
  public final String describe(@Nullable Object result, @Nullable Throwable wrapped) {
    Throwable thrown = request.unwrap(wrapped);
    ResponseHead head = head(result, thrown);
    if (head != null) {
      return "HTTP " + head.status;
    }
    return thrown != null && ownTimeout(thrown) != null
        ? "the client's own timeout"
        : super.describe(result, thrown);
  }

  @Override
  public final boolean mayBeFaultOfRequest(@Nullable Object result, @Nullable Throwable thrown) {
    ResponseHead head = head(result, thrown);
    return head != null && !Statuses.meansUnavailable(head.status);
  }

  @Override
  public final boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    ResponseHead head = head(result, thrown);
    return head == null
        ? super.isWorthRetrying(retry, verdict, result, thrown)
        : isListed(thrown, retry.retryExceptions)
            || (verdict == Verdict.FAILURE && retry.retryStatuses.contains(head.status));
  }

  @Override
  public final long retryAfterNanos(@Nullable Object result, @Nullable Throwable thrown) {
    ResponseHead head = head(result, thrown);
    return head == null
        ? -1
        : RetryAfter.nanos(head.headers().first("Retry-After"), System.currentTimeMillis());
  }

  @Override
  public final Repeatable repeatable(CallView call) {
    SendState own = stateOf(call);
    Destinations others = destinations;
    return request.repeatableAfter(others == null ? own : own.orWorse(others.worstBesides(this)));
  }

  /** The last attempt alone decides, since each earlier one has already been found repeatable. */
  private SendState stateOf(CallView call) {
    Throwable thrown = call.thrown();
    if (call.wasRejected() || (thrown != null && request.neverLeft(thrown))) {
      return SendState.NEVER_LEFT;
    }
    ResponseHead head = head(call.result(), thrown);
    return head == null || request.sends.wasResent
        ? SendState.MAY_BE_RUNNING
        : SendState.ofStatus(head.status);
  }

  /** A key does not make a write safe to hedge: the second copy may fail quickly, and so win. */
  @Override
  public final Repeatable repeatableAtOnce(@Nullable Object[] arguments) {
    return request.body().isReplayable() && !request.isUpgrade()
        ? Repeatable.safeIf(request.line.isSafe())
        : Repeatable.NEVER;
  }

  @Override
  public final @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    noteStart();
    request.sends.beginAttempt(call);
    request.bodies.beginAttempt(call);
    request.upload.pause();
    return request.prepare(call);
  }

  @Override
  public final int ownResends() {
    return request.sends.takeResends();
  }

  @Override
  public final long putOff(long time, long patienceNanos) {
    return request.bodies.putOff(RemoteCall.super.putOff(time, patienceNanos), patienceNanos);
  }

  @Override
  public final long movedAt() {
    return request.upload.movedAt();
  }

  @Override
  public final boolean followsWrites() {
    return request.body().exists;
  }

  @Override
  public final void wrote(int bytes, BlockedSocket socket) {
    IntSupplier ports =
        () -> stoppedBy().closesSocket ? SendQueues.key(socket.localPort(), socket.address()) : 0;
    request.upload.moved(bytes, ports);
  }

  @Override
  public final @Nullable Abort abort() {
    return request.sends.abort();
  }

  @Override
  public final StoppedBy stoppedBy() {
    return request.sends.stoppedBy();
  }

  @Override
  public final void wasStoppedOn(@Nullable Object peer) {
    request.sends.wasStopped = true;
    HungAddresses.hung(peer);
  }

  @Override
  public final void willTry(List<InetAddress> inOrder) {
    if (request.triesEachAddress()) {
      addresses = inOrder;
    }
  }

  @Override
  public final List<InetAddress> addresses() {
    return addresses;
  }

  @Override
  public final String addressOf(String path) {
    return request.line.scheme + "://" + request.line.target() + path;
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return IOException.class.isAssignableFrom(checked);
  }

  @Override
  public final Throwable rejection(String message) {
    return request.wrap(IoFailures.rejection(message));
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return request.wrap(IoFailures.timeout(message, cause));
  }

  @Override
  public Object injectedStatus(CallView call, int status) throws Throwable {
    return respond(PlainResponse.injected(status)).get();
  }

  final CompletableFuture<? extends R> respond(PlainResponse plain) throws Throwable {
    if (request.answerHasBegun) {
      throw new IOException("the caller has had a part of another response");
    }
    return request.respond(plain);
  }

  @Override
  public final @Nullable String reasonToDivert(CallView call) {
    return QueuedWrites.backlogAhead(request.line, call.rule()) == null
        ? null
        : "earlier writes are still queued, and it may not overtake them";
  }

  @Override
  public final boolean blocksToDivert(Rule rule) {
    return QueuedWrites.mayTake(request.line, rule);
  }

  @Override
  public final @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback)
      throws Throwable {
    if (finalState == null && !request.line.isSafe()) {
      finalState = stateOf(call);
    }
    return HttpFallbacks.start(this, call, fallback);
  }

  final Destinations destinations() {
    Destinations known = destinations;
    if (known == null) {
      known = new Destinations(request.line);
      destinations = known;
    }
    return known;
  }

  @Override
  public final void keepDuringWait(Object result) {
    request.keep(typed(result));
  }

  @Override
  public final void discard(Object result) {
    request.discard(typed(result));
  }

  @Override
  public final @Nullable CompletableFuture<?> deliver(CallView call) {
    if (library != null) {
      library.ended(request.line, call);
    }
    Object result = call.result();
    if (result != null) {
      request.bodies.wasHealthy = call.verdict() == Verdict.HEALTHY;
      return request.deliver(call, typed(result));
    }
    Throwable atAlternate = failureAtAlternate(call);
    CompletableFuture<?> own =
        request.deliverWithoutResponse(call, atAlternate != null ? atAlternate : call.thrown());
    return own != null || atAlternate == null ? own : TypedRequest.failed(atAlternate);
  }

  /**
   * A rejection or a refused connection means "never sent", which is untrue of a write that may
   * have reached an alternate.
   */
  private @Nullable Throwable failureAtAlternate(CallView call) {
    Destinations others = destinations;
    boolean saysNeverSent =
        finalState == SendState.NEVER_LEFT && call.thrown() instanceof Exception;
    return others != null && saysNeverSent ? others.lastFailureBesides(this) : null;
  }
}
