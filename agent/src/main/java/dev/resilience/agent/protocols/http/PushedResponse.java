package dev.resilience.agent.protocols.http;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The response to one send, in a client that pushes it to the caller's reader. That reader can take
 * only one response, so one that may yet be replaced is held back in memory. The client reports
 * from one thread at a time, and any thread may end the response.
 *
 * @param <R> the client's response
 */
public final class PushedResponse<R> {
  private final TypedRequest<R> request;
  private final @Nullable CallView call;
  private final @Nullable Alternate alternate;

  private volatile boolean passesOn;
  private volatile @Nullable BodyCopy held;
  private volatile @Nullable BodyWatch watch;

  private PushedResponse(
      TypedRequest<R> request, @Nullable CallView call, @Nullable Alternate alternate) {
    this.request = request;
    this.call = call;
    this.alternate = alternate;
  }

  /** Takes a snapshot of the call, or null if no rule acts on it. */
  public static <R> PushedResponse<R> ofAttempt(TypedRequest<R> request, @Nullable CallView call) {
    return new PushedResponse<>(request, call, null);
  }

  public static <R> PushedResponse<R> ofAlternate(TypedRequest<R> request, Alternate to) {
    return new PushedResponse<>(request, null, to);
  }

  public boolean isFromAlternate() {
    return alternate != null;
  }

  /** Whether the send is only looked at, as by a shadow rule, and so must run as it is. */
  public boolean isOnlyObserved() {
    return call == null && alternate == null;
  }

  /**
   * Whether the caller may get another response in place of this one. An alternate's response is
   * marked here, since the reader sees its headers at once.
   */
  public boolean mayBeReplaced(R response) {
    if (passesOn) {
      return false; // The client has sent the request again, in the middle of a body.
    }
    if (alternate != null) {
      return alternate.discards(request.head(request.markedAsAlternate(response)));
    }
    return call != null
        && call.mayReplaceFailure()
        && request.hasFailed(call.rule(), request.head(response));
  }

  public void holdBack(int maxBytes) {
    held = new BodyCopy(maxBytes);
  }

  /** Returns where the body goes, or null if it is not held back. */
  public @Nullable BodyCopy held() {
    return held;
  }

  /** Returns the bytes that have been held back, if any, and holds them no longer. */
  public byte @Nullable [] takeHeld() {
    BodyCopy copy = held;
    held = null;
    if (copy == null) {
      return null;
    }
    copy.release();
    return copy.toByteArray();
  }

  /** Notes that the reader is about to get this response, after which it can get no other. */
  public void passOn() {
    passesOn = true;
    if (!isOnlyObserved()) {
      request.answerHasBegun = true;
    }
  }

  public boolean passesOn() {
    return passesOn;
  }

  /** Whether the attempt ends at the head, since the body is a stream of events. */
  public boolean endsAtHead(@Nullable String contentType) {
    return call != null && passesOn && ResponseHead.isEventStream(contentType);
  }

  /** Watches the body if a rule acts on the call. A stall gives its timeout to {@code stop}. */
  public void watchBody(R response, Consumer<Throwable> stop) {
    if (call == null) {
      return;
    }
    end(false); // The client may have sent the request again, and left a body unfinished.
    GuardView guard = call.guard();
    long idle = call.idleNanos();
    BodyWatch body = request.bodies.watchPushed(call, request.head(response), idle);
    watch = body;
    body.onStall(guard, () -> stop.accept(IoFailures.timeout(guard.saysStalled(idle), null)));
  }

  /** Returns null if the body is not watched. */
  public @Nullable BodyWatch watch() {
    return watch;
  }

  /** Notes whether the reader takes all that comes. Silence counts only while it does. */
  public void readerWantsMore(boolean wantsMore) {
    BodyWatch body = watch;
    if (body != null && wantsMore) {
      body.asked(Long.MAX_VALUE);
    } else if (body != null) {
      body.readerIsFull();
    }
  }

  /** Notes that a part of the body has come, and leaves its buffer as it was. */
  public void received(ByteBuffer part) {
    BodyWatch body = watch;
    if (body != null) {
      body.copy(() -> BodyWatch.bytesOf(part));
      body.passedOn();
    }
  }

  /** Stops watching the body. Only a whole one is kept for {@code lastGood}. */
  public void end(boolean isWhole) {
    BodyWatch body = watch;
    if (body != null) {
      body.end(isWhole);
    }
  }
}
