package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Handles the response bodies of one request. It keeps a failed body while the call waits, puts a
 * body under {@code idleTimeout} and copies it for {@code lastGood}, and knows whether a body that
 * is read inside the call still moves.
 *
 * @param <R> the client's response
 */
public final class IncomingBodies<R> {
  /** The bounds on reading a failed response into memory. */
  public static final int MAX_KEPT_BYTES = 1 << 20;

  public static final long KEEP_NANOS = 500_000_000;

  /** Opens a body. */
  public interface Source {
    InputStream open() throws IOException;
  }

  private final TypedRequest<R> request;

  /** Whether the call has been recorded as a success, so that its attempt can no longer fail. */
  volatile boolean wasHealthy;

  /** It is null until an attempt has begun. */
  private volatile @Nullable GuardView guard;

  /** The body that the running attempt has to read before it ends. */
  private volatile @Nullable BodyWatch inAttempt;

  /** The last attempt's response, if it has been read into memory, and its body. */
  private @Nullable Object keptResponse;

  private @Nullable BodyCopy kept;
  private boolean keptWhole;

  IncomingBodies(TypedRequest<R> request) {
    this.request = request;
  }

  void beginAttempt(CallView call) {
    guard = call.guard();
    inAttempt = null;
    keptResponse = null;
    if (kept != null) {
      kept.release();
    }
  }

  /**
   * Reads a failed response's body into memory, or as much as comes in good time, so that its
   * connection is free. Returns false if it has done so before.
   */
  @SuppressWarnings("ReferenceEquality")
  public boolean keep(Object response, Source body, Runnable dropConnection) {
    if (response == keptResponse) {
      return false;
    }
    Environment environment = request.site.rulebook.environment;
    GuardView known = guard;
    Executor workers = known == null ? environment::onWorker : known::onWorker;
    Future<?> timer = environment.schedule(KEEP_NANOS, () -> workers.execute(dropConnection));
    keptResponse = response;
    kept = new BodyCopy(MAX_KEPT_BYTES);
    try {
      keptWhole = kept.tryAddAll(body.open());
    } catch (IOException | RuntimeException broken) {
      keptWhole = false;
    } finally {
      timer.cancel(false);
    }
    if (!keptWhole) {
      dropConnection.run();
    }
    return true;
  }

  /**
   * Opens the kept body. One that is not whole ends in an error, as it would have on its
   * connection.
   */
  public InputStream openKept() {
    InputStream read = Objects.requireNonNull(kept).open();
    return keptWhole ? read : new SequenceInputStream(read, new Dropped());
  }

  /**
   * Returns what replaces the body of a response that cannot change: the kept body, or {@link
   * #watcherOf its watcher}.
   */
  @SuppressWarnings("ReferenceEquality")
  public @Nullable UnaryOperator<InputStream> wrapperOf(CallView call, R response, long length) {
    if (response == keptResponse) {
      return spent -> openKept();
    }
    ResponseHead head = request.head(response);
    // After a 101 the connection is the caller's, and there is no body.
    return head.status == 101 ? null : watcherOf(call, head, length, true);
  }

  /**
   * Returns what wraps the body that a blocking client hands over, or null if the rule need not see
   * its reads.
   *
   * @param length is below 0 if it is unknown
   * @param drainsOnClose whether the client itself reads the rest of a body that is closed
   */
  public @Nullable UnaryOperator<InputStream> watcherOf(
      CallView call, ResponseHead head, long length, boolean drainsOnClose) {
    Recording recording = call.isReplaced() ? null : Recording.start(request, call, head);
    BodyFailure failure = length == 0 ? null : failureOf(call, head);
    if (recording == null && call.idleNanos() == Environment.NEVER) {
      return failure;
    }
    if (recording != null && length == 0) {
      recording.end(true);
    }
    // A body that can be read again is copied only the first time.
    AtomicReference<@Nullable Recording> once = new AtomicReference<>(recording);
    GuardView watching = call.guard();
    boolean mayClose = request.sends.stoppedBy().closesSocket;
    return body -> {
      InputStream watched =
          new BodyStream(body, length, watching, once.getAndSet(null), mayClose, drainsOnClose);
      return failure == null ? watched : failure.apply(watched);
    };
  }

  /** Returns null if the rule has no breaker, or the body is not a server's answer. */
  private @Nullable BodyFailure failureOf(CallView call, ResponseHead head) {
    return call.rule().circuitBreaker == null || head.isClientsOwn || head.status < 200
        ? null
        : new BodyFailure(this, call.guard(), head);
  }

  /**
   * Starts to watch a body that the client pushes to its reader. Until the attempt ends, the body's
   * progress puts off the timeout.
   */
  public BodyWatch watchPushed(CallView call, ResponseHead head, long idleNanos) {
    BooleanSupplier spared =
        idleNanos == Environment.NEVER ? () -> false : call.snapshot()::isInStaticInitializer;
    Recording recording = Recording.start(request, call, head);
    BodyWatch watch =
        new BodyWatch(
            call.guard().environment(), idleNanos, recording, failureOf(call, head), spared);
    inAttempt = watch;
    return watch;
  }

  /**
   * Notes that a blocking client reads a body before it returns, as for a cache or an interceptor.
   */
  public void readsInAttempt() {
    BodyWatch watch = inAttempt;
    if (watch == null) {
      watch =
          new BodyWatch(
              request.site.rulebook.environment, Environment.NEVER, null, null, () -> false);
      watch.asked(Long.MAX_VALUE);
      inAttempt = watch;
    }
    watch.passedOn();
  }

  /**
   * Reads the beginning of a body inside the attempt, where the timeout applies, and returns the
   * whole body. A length below 0 is unknown.
   */
  public InputStream readAhead(InputStream body, long length) throws IOException {
    BodyCopy copy = new BodyCopy(MAX_KEPT_BYTES);
    byte[] part = new byte[4096];
    for (int count = 0; count >= 0 && copy.size() != length && copy.tryMakeRoom(part.length); ) {
      readsInAttempt();
      count = body.read(part);
      copy.tryAdd(part, 0, Math.max(0, count));
    }
    return new SequenceInputStream(copy.open(), body);
  }

  /** Moves a deadline on while the body moves, unless the head itself came after that deadline. */
  long putOff(long time, long patienceNanos) {
    BodyWatch watch = inAttempt;
    return watch == null || watch.beganAt > time
        ? time
        : Math.max(time, Environment.after(watch.silentSince(), patienceNanos));
  }

  /** Copies a whole body, and closes it. */
  public static void copy(InputStream body, OutputStream out) throws IOException {
    try (InputStream in = body) {
      byte[] buffer = new byte[4096];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        out.write(buffer, 0, count);
      }
    }
  }

  @SuppressWarnings("InputStreamSlowMultibyteRead") // It has no bytes.
  private static final class Dropped extends InputStream {
    @Override
    public int read() throws IOException {
      throw new IOException("resilience: the rest of this failed response was dropped");
    }
  }
}
