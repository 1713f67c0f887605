package dev.resilience.agent.protocols.http;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.addresses.HungAddresses;
import dev.resilience.agent.protocols.addresses.TriesEachAddress;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.ConnectStoppedException;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.RetrySettings;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request through a client that may send it again by itself, and may add credentials below the
 * woven method. The client's adapter asks {@link #allowResend} before each such re-send.
 */
public abstract class ResendingRequest extends HttpOperation implements TriesEachAddress {

  private final AtomicInteger resends = new AtomicInteger();

  /** How many attempts are left after the running one; -1 unless a rule with retry enforces. */
  private volatile int spareAttempts = -1;

  private volatile boolean declaredIdempotent;

  /** Whether the latest send had a connection that was opened for it, and not a pooled one. */
  private volatile boolean onNewConnection;

  private volatile @Nullable GuardView guard;

  /** The body of the last attempt's response, if it has been read into memory. */
  private @Nullable KeptBody kept;

  private volatile boolean enforced;

  /** Whether the agent has closed the attempt's socket, which its client takes for a broken one. */
  private volatile boolean stopped;

  /** The host's addresses, if the client goes on to the next when one does not answer. */
  private volatile List<InetAddress> addresses = Collections.emptyList();

  private volatile boolean resent;

  /** Whether the client has sent the request in this attempt, whatever it has tried since. */
  private volatile boolean sent;

  /** Asked before the call too, since its response may have ended the session that it used. */
  private volatile boolean hadHiddenCredentials;

  protected ResendingRequest(Site site, RequestLine line) {
    super(site, line);
  }

  /** Whether the client may add credentials or cookies that the request's headers do not show. */
  protected abstract boolean mayAddCredentials();

  /** The client object. */
  protected abstract Object identity();

  /** Readies an attempt, as {@link #beforeAttempt} does. */
  protected abstract @Nullable Object @Nullable [] prepare(CallView call);

  /** Whether the application has cancelled the request. */
  protected abstract boolean isCancelled();

  /** Hands a blocking call to its guards. With none it is still marked, for its client's hooks. */
  public final @Nullable ResilienceCall enter(
      Route route, @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (CallStack.current().isInOwnCall()) {
      return null;
    }
    ResilienceCall token = Calls.get().blocking(route, this, receiver, arguments);
    return token != null ? token : Calls.get().marked(environment, this);
  }

  /** The innermost request that the current thread is sending, if it is of this type. */
  public static <T extends ResendingRequest> @Nullable T current(Class<T> type) {
    CallStack stack = CallStack.current();
    return stack.isInOwnCall() ? null : stack.enclosing(type);
  }

  @Override
  public final @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    RetrySettings retry = call.rule().retry;
    enforced = true;
    sent = false;
    stopped = false;
    onNewConnection = false;
    guard = call.guard();
    if (kept != null) {
      kept.release();
      kept = null;
    }
    resends.set(0);
    hadHiddenCredentials |= !call.rule().fallback.isEmpty() && mayAddCredentials();
    @Nullable Object[] arguments = prepare(call);
    upload().pause();
    if (retry != null) {
      declaredIdempotent = retry.idempotent;
      spareAttempts = Math.max(0, retry.maxAttempts - call.attempts() - 1);
    }
    return arguments;
  }

  @Override
  protected final @Nullable Object client(boolean evenSo) {
    return evenSo || !(hadHiddenCredentials || mayAddCredentials()) ? identity() : null;
  }

  @Override
  protected boolean hasOwnTransport() {
    return holdOwnTransport(identity());
  }

  /** Takes the client's objects that hold settings. */
  protected final boolean holdOwnTransport(@Nullable Object... settings) {
    return ClientSettings.areOwn(settings, line.scheme.equals("https"));
  }

  /** Whether a rule acts on this request, or it runs against a deadline. */
  public final boolean isControlled() {
    return enforced || CallStack.current().deadline() != Environment.NEVER;
  }

  /** Whether the thread's call has run out of time. Then nothing more may be sent. */
  public boolean isLate() {
    return stopped || CallStack.current().isLate();
  }

  /** Whether a rule's retry takes the place of the client's own for statuses such as 503. */
  public final boolean isRetriedByRule() {
    return spareAttempts >= 0;
  }

  @Override
  public final void wasStoppedOn(@Nullable Object peer) {
    stopped = true;
    HungAddresses.hung(peer);
  }

  @Override
  public final void willTry(List<InetAddress> inOrder) {
    addresses = inOrder;
  }

  @Override
  public final List<InetAddress> addresses() {
    return addresses;
  }

  /** Tells whether the send that is beginning has a connection that was opened for it. */
  public final void sendsOnNewConnection(boolean isNew) {
    onNewConnection = isNew;
  }

  /**
   * Under retry a re-send is an attempt, and has to be as safe as any other. The exception is a
   * pooled connection, which a healthy server may have closed: there the client recovers as it
   * would without the agent.
   */
  public final boolean mayResend() {
    if (isLate()) {
      return false;
    }
    return !isRetriedByRule()
        || !onNewConnection
        || (resends.get() < spareAttempts
            && toleratesLateArrival(declaredIdempotent)
            && isBodyReplayable());
  }

  /** Counts a re-send if it may be made. */
  public final boolean allowResend() {
    boolean allowed = mayResend();
    if (allowed) {
      resends.incrementAndGet();
      resent |= sent;
      onNewConnection = false;
    }
    return allowed;
  }

  @Override
  public final int ownResends() {
    return resends.getAndSet(0);
  }

  @Override
  protected final boolean wasResentByClient() {
    return resent;
  }

  /** From now on a failure to connect no longer shows that the request never left. */
  public final void markSent() {
    sent = true;
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return !sent && neverConnected(thrown);
  }

  /** A connect and a read that time out share a class in some clients, but not a message. */
  public static boolean neverConnected(Throwable thrown) {
    String type = thrown.getClass().getSimpleName();
    return IoFailures.neverConnected(thrown)
        || Causes.include(thrown, ConnectStoppedException.class)
        || type.equals("ConnectTimeoutException")
        || type.equals("ConnectionPoolTimeoutException")
        || type.equals("ConnectionRequestTimeoutException")
        || (thrown instanceof SocketTimeoutException
            && "connect timed out".equalsIgnoreCase(thrown.getMessage()));
  }

  @Override
  protected final boolean isCancellation(Throwable thrown) {
    return isCancelled() || super.isCancellation(thrown);
  }

  /** Reads a failed response's body into memory, so that its connection is free. */
  protected final KeptBody keep(Callable<InputStream> body, Runnable dropConnection) {
    KeptBody read = KeptBody.read(body, dropConnection, environment, guard);
    kept = read;
    return read;
  }

  /** What wraps the body of the call's response; null unless its rule needs to see the reads. */
  protected final @Nullable Function<InputStream, InputStream> bodyWatch(
      CallView call,
      int status,
      Supplier<Map<String, List<String>>> headers,
      long length,
      boolean drainsOnClose) {
    Recording recording = call.isReplaced() ? null : recording(call, status, headers);
    if (recording == null && call.idleNanos() == Environment.NEVER) {
      return null;
    }
    if (recording != null && length == 0) {
      recording.complete();
    }
    // A body that can be read again is copied only the first time.
    AtomicReference<@Nullable Recording> once = new AtomicReference<>(recording);
    GuardView watching = call.guard();
    boolean mayClose = stoppedBy().closesSocket;
    return body ->
        new BodyStream(body, length, watching, once.getAndSet(null), mayClose, drainsOnClose);
  }

  protected static <T> CompletableFuture<T> failed(Throwable failure) {
    CompletableFuture<T> future = new CompletableFuture<>();
    future.completeExceptionally(failure);
    return future;
  }
}
