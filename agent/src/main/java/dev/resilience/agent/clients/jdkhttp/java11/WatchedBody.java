package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.protocols.http.Recording;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The caller's subscriber, under an idle timeout and with a copy for {@code lastGood}. Silence
 * counts only while the caller has asked for more: a slow reader is no stall.
 */
final class WatchedBody<T> implements BodySubscriber<T>, Flow.Subscription {
  private final BodySubscriber<T> caller;
  private final GuardView guard;
  private final long idleNanos;
  private final @Nullable Recording recording;

  /** This object's monitor guards the rest. It is never held while calling out. */
  private Flow.@Nullable Subscription subscription;

  private @Nullable Future<?> timer;
  private long demand;
  private long silentSince;
  private boolean delivering;
  private boolean over;

  WatchedBody(
      BodySubscriber<T> caller, GuardView guard, long idleNanos, @Nullable Recording recording) {
    this.caller = caller;
    this.guard = guard;
    this.idleNanos = idleNanos;
    this.recording = recording;
  }

  @Override
  public CompletionStage<T> getBody() {
    return caller.getBody();
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    synchronized (this) {
      subscription = given;
      lookAfter(idleNanos);
    }
    caller.onSubscribe(this);
  }

  @Override
  public void request(long count) {
    synchronized (this) {
      if (demand == 0) {
        silentSince = guard.environment().now();
      }
      demand = count < 0 || demand + count < 0 ? Long.MAX_VALUE : demand + count;
    }
    upstream().request(count);
  }

  @Override
  public void cancel() {
    end();
    abandonRecording();
    upstream().cancel();
  }

  private synchronized Flow.Subscription upstream() {
    return Objects.requireNonNull(subscription);
  }

  /** Frees the connection, if the body has begun. */
  void abort() {
    synchronized (this) {
      if (subscription == null) {
        return;
      }
    }
    cancel();
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    synchronized (this) {
      if (over) {
        return;
      }
      demand--;
      delivering = true;
    }
    if (recording != null) {
      for (ByteBuffer buffer : buffers) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        recording.append(bytes, 0, bytes.length);
      }
    }
    caller.onNext(buffers);
    synchronized (this) {
      delivering = false;
      silentSince = guard.environment().now();
    }
  }

  @Override
  public void onError(Throwable failure) {
    abandonRecording();
    if (end()) {
      caller.onError(failure);
    }
  }

  private void abandonRecording() {
    if (recording != null) {
      recording.abandon();
    }
  }

  @Override
  public void onComplete() {
    if (end()) {
      if (recording != null) {
        recording.complete();
      }
      caller.onComplete();
    }
  }

  /** Returns whether this is what ended the body. */
  private synchronized boolean end() {
    boolean first = !over;
    over = true;
    if (timer != null) {
      timer.cancel(false);
    }
    return first;
  }

  private synchronized void lookAfter(long nanos) {
    if (!over && nanos != Environment.NEVER) {
      timer = guard.environment().schedule(nanos, this::look);
    }
  }

  private synchronized void look() {
    long silence = demand == 0 || delivering ? 0 : guard.environment().now() - silentSince;
    if (silence < idleNanos) {
      lookAfter(idleNanos - silence);
    } else if (end()) {
      guard.onWorker(this::stalled);
    }
  }

  private void stalled() {
    // While the call still waits for its body, the failure is recorded as that call's outcome.
    if (caller.getBody().toCompletableFuture().isDone()) {
      guard.recordStall();
    }
    caller.onError(Bodies.timeout(guard.saysStalled(idleNanos), null));
    upstream().cancel();
  }
}
