package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.Verdict;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** How far one connection's call has come. It must not refer to the connection, its weak key. */
final class Progress {
  /** An application that pauses for this long may have dropped the connection. */
  private static final long LAPSE_NANOS = 1_000_000_000;

  /** The call has been judged, so the connection only repeats its outcome. */
  volatile boolean done;

  /** Connecting failed, and the application may try that again. */
  volatile boolean mayOpenAgain;

  /** Where the body goes once the call has failed to open. */
  volatile @Nullable ByteArrayOutputStream held;

  volatile boolean heldIsPartial;

  /** Whether that failure came before anything was sent. */
  volatile boolean failedUnsent;

  final AtomicInteger disconnects = new AtomicInteger();

  final ShadowedUpload upload;
  final Upload body;

  private final Environment environment;

  // Guarded by this.
  private @Nullable PausedCall opening;
  private long pausedAt;
  private boolean watched;

  /** The guard of a call whose streamed body is complete. Such a call needs no further part. */
  private @Nullable GuardView sentUnder;

  Progress(Environment environment) {
    this.environment = environment;
    upload = new ShadowedUpload(environment);
    body = new Upload(environment);
  }

  synchronized void keep(PausedCall next) {
    opening = next;
    pausedAt = environment.now();
    if (!watched) {
      watch(LAPSE_NANOS);
    }
  }

  synchronized @Nullable PausedCall take() {
    PausedCall taken = opening;
    opening = null;
    if (sentUnder != null) {
      UnreadAnswers.remove(this);
    }
    return taken;
  }

  /** The application may now drop the connection, and never ask for the answer. */
  synchronized void bodyIsComplete(GuardView guard) {
    sentUnder = guard;
    if (opening != null && guard.rule().bulkhead != null) {
      UnreadAnswers.add(this, guard, pausedAt);
    }
  }

  synchronized boolean awaitsFallbacks() {
    return opening != null && opening.hasFailed();
  }

  /** A request that was sent whole counts as a success, or as a probe it could close no breaker. */
  synchronized void release() {
    if (opening != null && sentUnder != null) {
      opening.endAt(pausedAt, Verdict.HEALTHY);
      UnreadAnswers.remove(this);
    } else if (opening != null) {
      opening.release();
    }
  }

  private void watch(long nanos) {
    watched = true;
    Future<?> unused = environment.schedule(nanos, this::lapse);
  }

  private synchronized void lapse() {
    watched = false;
    long left = pausedAt + LAPSE_NANOS - environment.now();
    if (left <= 0) {
      release();
    } else if (opening != null) {
      watch(left);
    }
  }
}
