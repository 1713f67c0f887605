package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows a response body that its client pushes to a reader: it measures the server's silence, and
 * copies the body for {@code lastGood}. Silence counts only while the reader waits for more, so a
 * slow reader is no stall.
 */
public final class BodyWatch {
  public final long idleNanos;
  final long beganAt;
  private final Environment environment;
  private final @Nullable Recording recording;
  private final @Nullable BodyFailure failure;
  private final BooleanSupplier isInStaticInitializer;

  /** This object's monitor guards the rest. It is never held while calling out. */
  private @Nullable Future<?> timer;

  private @Nullable Runnable afterPart;
  private long demand;
  private long heardAt;
  private boolean delivering;
  private boolean over;

  BodyWatch(
      Environment environment,
      long idleNanos,
      @Nullable Recording recording,
      @Nullable BodyFailure failure,
      BooleanSupplier isInStaticInitializer) {
    this.isInStaticInitializer = isInStaticInitializer;
    this.environment = environment;
    this.idleNanos = idleNanos;
    this.recording = recording;
    this.failure = failure;
    beganAt = environment.now();
    heardAt = beganAt;
  }

  /** Whether the body is copied or has an idle timeout. */
  public boolean hasWork() {
    return recording != null || idleNanos != Environment.NEVER;
  }

  /** Whether a body that hangs counts against a breaker. */
  public boolean isJudged() {
    return failure != null;
  }

  /** Notes that the reader has asked for this many more parts. */
  public synchronized void asked(long more) {
    if (demand == 0) {
      heardAt = environment.now();
    }
    demand = more < 0 || demand + more < 0 ? Long.MAX_VALUE : demand + more;
  }

  /** Notes that the reader wants nothing more until it asks again. */
  public synchronized void readerIsFull() {
    demand = 0;
  }

  /** Notes that a part has come and goes to the reader. Returns false if the body is over. */
  public synchronized boolean arrived() {
    demand = Math.max(0, demand - 1);
    delivering = !over;
    return delivering;
  }

  /** Copies a part for {@code lastGood}. The supplier is asked only if the body is being copied. */
  public void copy(Supplier<byte[]> part) {
    if (recording != null) {
      byte[] bytes = part.get();
      recording.append(bytes, 0, bytes.length);
    }
  }

  /** Copies what is left in the buffers, and leaves them as they were. */
  public void copy(List<ByteBuffer> parts) {
    if (recording != null) {
      parts.forEach(part -> copy(() -> bytesOf(part)));
    }
  }

  /** Notes that the reader has taken the part. */
  public void passedOn() {
    Runnable waiting;
    synchronized (this) {
      delivering = false;
      heardAt = environment.now();
      waiting = afterPart;
      afterPart = null;
    }
    if (waiting != null) {
      waiting.run();
    }
  }

  /**
   * Runs the task as soon as the reader is not taking a part, since it can do one thing at a time.
   */
  public void whenReaderIsFree(Runnable task) {
    synchronized (this) {
      if (delivering) {
        afterPart = task;
        return;
      }
    }
    task.run();
  }

  /**
   * Returns whether this is what ended the body. Only a whole body is kept for {@code lastGood}.
   */
  public boolean end(boolean whole) {
    boolean first = stopTimer();
    if (recording != null && first) {
      recording.end(whole);
    }
    return first;
  }

  /** Does as {@link #end} for a body that has failed, and tells the breaker if it hung. */
  public boolean endWith(Throwable cause) {
    long silent = environment.now() - silentSince();
    boolean first = end(false);
    // A silence as long as the idle timeout is recorded as a stall.
    if (first && failure != null && silent < idleNanos) {
      failure.note(cause, silent);
    }
    return first;
  }

  /** Ends a body that its reader has cancelled, and tells the breaker if it hung. */
  public void endByCancel() {
    endWith(new CancellationException());
  }

  private synchronized boolean stopTimer() {
    boolean first = !over;
    over = true;
    if (timer != null) {
      timer.cancel(false);
    }
    return first;
  }

  synchronized long silentSince() {
    return !over && (demand == 0 || delivering) ? environment.now() : heardAt;
  }

  /**
   * Returns how much longer the server may be silent, which is 0 once the body has stalled. A body
   * that a static initializer waits for is never stopped, since that would break its class.
   */
  public long nanosLeft() {
    long left = Math.max(0, idleNanos - (environment.now() - silentSince()));
    return left == 0 && isInStaticInitializer.getAsBoolean() ? idleNanos : left;
  }

  /**
   * Ends the body and runs the task on a worker, if the idle timeout passes before the body's end.
   */
  public synchronized void onStall(GuardView guard, Runnable task) {
    if (over || idleNanos == Environment.NEVER) {
      return;
    }
    long left = nanosLeft();
    if (left > 0) {
      timer = environment.schedule(left, () -> onStall(guard, task));
    } else if (end(false)) {
      guard.onWorker(task);
    }
  }

  /** Returns what is left in a buffer, and leaves the buffer as it was. */
  public static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }
}
