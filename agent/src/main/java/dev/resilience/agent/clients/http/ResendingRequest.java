package dev.resilience.agent.clients.http;

import dev.resilience.agent.clients.IoFailures;
import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Route;
import dev.resilience.agent.guard.drive.CallStack;
import dev.resilience.agent.guard.drive.Calls;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.RetrySettings;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Map;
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
public abstract class ResendingRequest extends HttpOperation {
  protected final Environment environment;

  private final AtomicInteger resends = new AtomicInteger();

  /** How many attempts are left after the running one; -1 unless a rule with retry enforces. */
  private volatile int spareAttempts = -1;

  private volatile boolean repeatable;
  private volatile boolean enforced;
  private volatile boolean resent;

  /** Whether the client has sent the request in this attempt, whatever it has tried since. */
  private volatile boolean sent;

  /** Asked before the call too, since its response may have ended the session that it used. */
  private volatile boolean hadHiddenCredentials;

  protected ResendingRequest(Site site, RequestLine line) {
    super(site, line);
    environment = site.rulebook.environment;
  }

  /** Whether the client may add credentials or cookies that the request's headers do not show. */
  protected abstract boolean mayAddCredentials();

  /** The client object. */
  protected abstract Object identity();

  /** Readies an attempt, as {@link #beforeAttempt} does. */
  protected abstract @Nullable Object @Nullable [] prepare(Call call);

  /** Whether the application has cancelled the request. */
  protected abstract boolean isCancelled();

  /** Hands a blocking call to its guards. With none it is still marked, for its client's hooks. */
  public final @Nullable ResilienceCall enter(
      Route route, @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (CallStack.current().isInOwnCall()) {
      return null;
    }
    ResilienceCall token = Calls.blocking(route, this, receiver, arguments);
    return token != null ? token : Calls.marked(environment, this);
  }

  /** The innermost request that the current thread is sending, if it is of this type. */
  public static <T extends ResendingRequest> @Nullable T current(Class<T> type) {
    CallStack stack = CallStack.current();
    return stack.isInOwnCall() ? null : stack.enclosing(type);
  }

  @Override
  public final @Nullable Object @Nullable [] beforeAttempt(Call call) {
    RetrySettings retry = call.plan().rule.retry;
    enforced = true;
    sent = false;
    resends.set(0);
    hadHiddenCredentials |= call.plan().hasFallback && mayAddCredentials();
    @Nullable Object[] arguments = prepare(call);
    if (retry != null) {
      repeatable = toleratesLateArrival(retry.idempotent) && isBodyReplayable();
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
    long deadline = CallStack.current().deadline();
    return deadline != Environment.NEVER && environment.now() >= deadline;
  }

  /** Whether a rule's retry takes the place of the client's own for statuses such as 503. */
  public final boolean isRetriedByRule() {
    return spareAttempts >= 0;
  }

  /** Under retry a re-send is an attempt, and has to be as safe as any other. */
  public final boolean mayResend() {
    return !isLate() && (!isRetriedByRule() || (repeatable && resends.get() < spareAttempts));
  }

  /** Counts a re-send if it may be made. */
  public final boolean allowResend() {
    boolean allowed = mayResend();
    if (allowed) {
      resends.incrementAndGet();
      resent |= sent;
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

  /** What wraps the body of the call's response; null unless its rule needs to see the reads. */
  protected final @Nullable Function<InputStream, InputStream> bodyWatch(
      Call call,
      int status,
      Supplier<Map<String, List<String>>> headers,
      long length,
      boolean drainsOnClose) {
    Guard guard = call.guard();
    Recording recording = call.isReplaced() ? null : recording(call, status, headers);
    if (recording == null && call.plan().idleNanos == Environment.NEVER) {
      return null;
    }
    if (recording != null && length == 0) {
      recording.complete();
    }
    // A body that can be read again is copied only the first time.
    AtomicReference<@Nullable Recording> once = new AtomicReference<>(recording);
    boolean mayClose = mayCloseSocket();
    return body ->
        new BodyStream(body, length, guard, once.getAndSet(null), mayClose, drainsOnClose);
  }

  protected static <T> CompletableFuture<T> failed(Throwable failure) {
    CompletableFuture<T> future = new CompletableFuture<>();
    future.completeExceptionally(failure);
    return future;
  }
}
