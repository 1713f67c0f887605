package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.StreamedCopy;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.Verdict;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** How far one connection's call has come. It must not refer to the connection, its weak key. */
final class Progress {
  /** Whether the call has been judged, so that the connection only repeats its outcome. */
  volatile boolean done;

  /** Whether connecting failed, and the application may try that again. */
  volatile boolean mayOpenAgain;

  /** The body goes here once the call has failed to open. */
  volatile @Nullable ByteArrayOutputStream held;

  /** Whether that body has turned out too large. */
  volatile boolean heldIsPartial;

  /** The copy of a streamed body, if one is made. */
  volatile @Nullable StreamedCopy copy;

  /** The headers of a request whose body is copied, from before the connection added its own. */
  volatile @Nullable List<String[]> askedHeaders;

  /** Whether the failure to open came before anything was sent. */
  volatile boolean failedUnsent;

  final AtomicInteger disconnects = new AtomicInteger();
  final ShadowedUpload shadowed;

  /**
   * The parts of a request share this, since a streamed body drains while the response is awaited.
   */
  final Upload upload;

  // This object's monitor guards the rest.
  private final PauseTimer pause;
  private @Nullable PausedCall paused;

  /** The guard of a call whose streamed body is complete. Such a call needs no further part. */
  private @Nullable GuardView sentUnder;

  Progress(Environment environment) {
    pause = new PauseTimer(environment, this, this::release);
    shadowed = new ShadowedUpload(environment);
    upload = new Upload(environment);
  }

  synchronized void keep(PausedCall next) {
    paused = next;
    pause.begin();
  }

  synchronized @Nullable PausedCall take() {
    PausedCall taken = paused;
    paused = null;
    if (sentUnder != null) {
      UnreadAnswers.remove(this);
    }
    return taken;
  }

  /** Notes that the application may now drop the connection, and never ask for the answer. */
  synchronized void bodyIsComplete(GuardView guard) {
    sentUnder = guard;
    if (paused != null && guard.rule().bulkhead != null) {
      UnreadAnswers.add(this, guard, pause.beganAt);
    }
  }

  synchronized boolean awaitsFallbacks() {
    return paused != null && paused.hasFailed();
  }

  /** A request that was sent whole counts as a success, or as a probe it could close no breaker. */
  synchronized void release() {
    if (paused != null && sentUnder != null) {
      paused.endAt(pause.beganAt, Verdict.HEALTHY);
      UnreadAnswers.remove(this);
    } else if (paused != null) {
      paused.release();
    }
  }
}
