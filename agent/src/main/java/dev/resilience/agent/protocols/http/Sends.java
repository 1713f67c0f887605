package dev.resilience.agent.protocols.http;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.ConnectStoppedException;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.net.SocketTimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What a client does on the wire during one attempt. Its adapter reports each send, and asks {@link
 * #allowResend} before the client sends the request again by itself. Under a rule with {@code
 * retry}, such a re-send uses up an attempt.
 */
public final class Sends {
  /** Whether the latest send has a connection that was opened for it, and not a pooled one. */
  public volatile boolean onNewConnection;

  /**
   * Whether the latest send shares its connection, as in HTTP/2. A stop then leaves the socket
   * open.
   */
  private volatile boolean sharesSocket;

  /**
   * Cancels the latest wait for a pooled connection, in a client whose pool an interrupt would
   * harm.
   */
  public volatile @Nullable Runnable cancelLease;

  /** Whether the client has sent the request again after it lost a connection, in any attempt. */
  volatile boolean wasResent;

  /** Whether the agent has closed the attempt's socket, which its client takes for a broken one. */
  volatile boolean wasStopped;

  /**
   * Whether the client had credentials of its own before an attempt. A response may remove them.
   */
  private volatile boolean hadHiddenCredentials;

  /**
   * The attempts that a {@link LibraryCall} has used before this request, until they are counted.
   */
  volatile int earlierAttempts;

  private final TypedRequest<?> request;
  private final AtomicInteger resends = new AtomicInteger();

  /** How many attempts are left after the running one; -1 unless a rule with retry enforces. */
  private volatile int spareAttempts = -1;

  private volatile boolean declaredIdempotent;
  private volatile boolean enforced;

  /** Whether the client has sent the request in this attempt, whatever it has tried since. */
  private volatile boolean sent;

  /** Whether a send has begun, and has had neither a response nor a failure. */
  private volatile boolean isOnWire;

  Sends(TypedRequest<?> request) {
    this.request = request;
  }

  void beginAttempt(CallView call) {
    if (enforced) {
      sent = false;
      isOnWire = false;
      wasStopped = false;
      onNewConnection = false;
      sharesSocket = false;
      resends.set(0);
    }
    enforced = true;
    Rule rule = call.rule();
    if (!rule.fallback.isEmpty() && request.mayAddCredentials()) {
      hadHiddenCredentials = true;
    }
    RetrySettings retry = rule.retry;
    if (retry != null) {
      declaredIdempotent = retry.idempotent;
      spareAttempts = Math.max(0, retry.maxAttempts - earlierAttempts - call.attempts() - 1);
    }
  }

  /** Whether any send may carry credentials that the request's headers do not show. */
  boolean mayHideCredentials() {
    return hadHiddenCredentials || request.mayAddCredentials();
  }

  /** Whether a rule acts on this request, or it runs against a deadline. */
  public boolean areControlled() {
    return enforced || CallStack.current().deadline() != Environment.NEVER;
  }

  /** Whether a rule's retry takes the place of the client's own for statuses such as 503. */
  public boolean areRetriedByRule() {
    return spareAttempts >= 0;
  }

  /** Whether nothing more may be sent, since the call has run out of time or has been cancelled. */
  public boolean areOver() {
    return wasStopped
        || CallStack.current().isLate()
        || (areRetriedByRule() && request.isCancelled());
  }

  /** Notes that the client is handing the request to a connection. */
  public void beginOn(boolean isNewConnection, boolean isShared) {
    sent = true;
    isOnWire = true;
    onNewConnection = isNewConnection;
    sharesSocket = isShared;
  }

  /** From now on a failure to connect no longer shows that the request never left. */
  public void markSent() {
    sent = true;
  }

  /**
   * Under retry a re-send is an attempt, and has to be as safe as any other. The exception is a
   * pooled connection, which a healthy server may have closed: there the client recovers as it
   * would without the agent.
   */
  public boolean mayResend() {
    if (areOver()) {
      return false;
    }
    return !areRetriedByRule()
        || !onNewConnection
        || (resends.get() < spareAttempts
            && request.toleratesLateArrival(declaredIdempotent)
            && request.body().isReplayable());
  }

  /** Counts a re-send if it may be made. */
  public boolean allowResend() {
    boolean allowed = mayResend();
    if (allowed) {
      resends.incrementAndGet();
      wasResent |= sent;
      onNewConnection = false;
    }
    return allowed;
  }

  /**
   * Does the same after any failure, for a client that reports each send to {@link #beginOn}.
   * Another address after a failed connect is a first send, and so is one after HTTP/2 has refused
   * a stream.
   */
  public boolean allowRecovery(boolean wasRefused) {
    boolean mayHaveArrived = isOnWire && !wasRefused;
    isOnWire = false;
    return mayHaveArrived ? allowResend() : !areOver();
  }

  /** Notes a response, and says whether the client may answer it with a redirect or a retry. */
  public boolean mayFollowUp(boolean isRetry) {
    isOnWire = false;
    return !isRetry || mayAskStrategy(null);
  }

  /**
   * Whether the client's own retry strategy may be asked. The failure is null if a response has
   * come.
   */
  public boolean mayAskStrategy(@Nullable Throwable failure) {
    if (failure == null || !neverConnected(failure)) {
      markSent();
    }
    return mayResend() && (failure != null || !areRetriedByRule());
  }

  int takeResends() {
    int earlier = earlierAttempts;
    if (earlier == 0 && resends.get() == 0) {
      return 0;
    }
    earlierAttempts = 0;
    return earlier + resends.getAndSet(0);
  }

  boolean neverLeft(Throwable thrown) {
    return !sent && neverConnected(thrown);
  }

  /** A connect and a read that time out share a class in some clients, but not a message. */
  private static boolean neverConnected(Throwable thrown) {
    String type = thrown.getClass().getSimpleName();
    return IoFailures.neverConnected(thrown)
        || Causes.include(thrown, ConnectStoppedException.class)
        || type.equals("ConnectTimeoutException")
        || type.equals("ConnectionPoolTimeoutException")
        || type.equals("ConnectionRequestTimeoutException")
        || (thrown instanceof SocketTimeoutException
            && "connect timed out".equalsIgnoreCase(thrown.getMessage()));
  }

  Stoppable.@Nullable Abort abort() {
    Runnable cancel = cancelLease;
    if (cancel == null) {
      return null;
    }
    return () -> {
      cancel.run();
      cancelLease = null;
    };
  }

  Stoppable.StoppedBy stoppedBy() {
    if (cancelLease != null) {
      return Stoppable.StoppedBy.SOCKET;
    }
    return sharesSocket ? Stoppable.StoppedBy.INTERRUPT : Stoppable.StoppedBy.SOCKET_OR_INTERRUPT;
  }
}
