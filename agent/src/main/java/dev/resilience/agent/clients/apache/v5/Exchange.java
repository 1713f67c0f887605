package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.HttpOperation;
import dev.resilience.agent.protocols.http.KeptBody;
import dev.resilience.agent.protocols.http.Recording;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.CapacityChannel;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of an async request. The caller's consumer can take only one response, so a failed
 * one that may yet be replaced is held back. The client calls it from one thread at a time.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only completes another future.
final class Exchange implements AsyncResponseConsumer<@Nullable Object> {
  /** Where the layers of the client find it in the context. */
  static final String ATTRIBUTE = "dev.resilience.exchange";

  /** The runtimes of stopped attempts. Their context may by now belong to a later attempt. */
  private static final WeakIdentityMap<AsyncExecRuntime, Boolean> STOPPED = new WeakIdentityMap<>();

  /** Hands a response to the caller's consumer. */
  private interface Handover {
    void run() throws HttpException, IOException;
  }

  final AsyncRequest request;
  final CompletableFuture<Reply> outcome = new CompletableFuture<>();
  final Completing callback = new Completing();
  private volatile @Nullable AsyncExecRuntime runtime;

  /** Null if no rule acts on the call. */
  private final @Nullable CallView call;

  private final Predicate<HttpResponse> holdsBack;
  private volatile @Nullable HttpResponse head;
  private volatile @Nullable BodyCopy held;
  private volatile boolean passesOn;
  private volatile boolean left;

  /**
   * Completes when nothing more is wanted of the exchange. A stream of events outlasts its attempt.
   */
  private volatile CompletableFuture<?> wanted = outcome;

  private @Nullable Handover handover;
  private @Nullable FutureCallback<@Nullable Object> whenRead;
  private @Nullable Recording recording;

  /** When the body was last heard of; never while the consumer itself wants no more. */
  private volatile long heardAt = Environment.NEVER;

  Exchange(AsyncRequest request, @Nullable CallView call, Predicate<HttpResponse> holdsBack) {
    this.request = request;
    this.call = call;
    this.holdsBack = holdsBack;
    this.passesOn = call == null;
    callback.future.whenComplete(
        (value, thrown) -> {
          HttpResponse answered = head;
          BodyCopy body = held;
          if (thrown != null || answered == null) {
            outcome.completeExceptionally(thrown != null ? thrown : new IOException("no response"));
          } else {
            outcome.complete(new Reply(answered, value, body == null ? null : body.toByteArray()));
          }
          if (body != null) {
            body.release();
          }
        });
  }

  /** For the alternate, whose failure is not the caller's. */
  void passNothingOnYet() {
    passesOn = false;
  }

  /** Cancelling the client's future does not reach an exchange on a pooled connection. */
  void stop(Throwable reason) {
    if (wanted.completeExceptionally(reason)) {
      dropConnection();
    }
  }

  /** Notes the runtime that gets a connection for this attempt. */
  void runsOn(AsyncExecRuntime given) {
    if (STOPPED.get(given) == null) {
      runtime = given;
    }
  }

  /**
   * Notes that a request is about to be written. Returns false for one whose connect has succeeded
   * after its attempt was stopped.
   */
  static boolean mayLeave(@Nullable Exchange current, AsyncExecRuntime running) {
    if (current != null && running.equals(current.runtime)) {
      // Set first, so that either this thread sees the stop, or the stopping thread sees the
      // request.
      current.left = true;
    }
    return STOPPED.get(running) == null;
  }

  /** For an attempt that has been stopped: whether nothing of it was sent, or ever will be. */
  boolean neverLeft() {
    return runtime != null && !left;
  }

  private void dropConnection() {
    AsyncExecRuntime running = runtime;
    if (running != null) {
      STOPPED.putIfAbsent(running, true);
    }
    // The connections of the client for HTTP/2 alone carry other calls too.
    if (running != null && !running.getClass().getName().contains("H2")) {
      running.discardEndpoint();
    }
  }

  @Override
  public void consumeResponse(
      HttpResponse response,
      @Nullable EntityDetails entity,
      HttpContext context,
      FutureCallback<@Nullable Object> result)
      throws HttpException, IOException {
    if (outcome.isDone() && call != null) {
      throw new InterruptedIOException("the attempt was given up");
    }
    head = response;
    whenRead = result;
    handover = () -> request.consumer.consumeResponse(response, entity, context, result);
    boolean isHeldBack = holdsBack.test(response);
    boolean streams =
        call != null
            && !isHeldBack
            && entity != null
            && HttpOperation.isEventStream(entity.getContentType());
    if (streams) {
      wanted = eventsToTheirEnd();
    }
    if (call != null) {
      recording = request.recordingOf(call, response);
      if (entity != null && call.idleNanos() != Environment.NEVER) {
        heard();
        watchSilence(call);
      }
    }
    if (isHeldBack) {
      held = new BodyCopy(KeptBody.MAX_BYTES);
    } else {
      passOn();
    }
    if (entity == null) {
      end();
    } else if (streams && !outcome.complete(new Reply(response, wanted))) {
      wanted.cancel(true);
    }
  }

  private CompletableFuture<?> eventsToTheirEnd() {
    callback.future.whenComplete(
        (value, thrown) -> {
          if (thrown instanceof CancellationException) {
            dropConnection();
          }
        });
    return callback.future;
  }

  private void passOn() throws IOException {
    held = null;
    passesOn = true;
    request.consumerHasBegun = true;
    try {
      Objects.requireNonNull(handover).run();
    } catch (HttpException e) {
      throw new IOException(e);
    }
  }

  private void heard() {
    heardAt = call == null ? Environment.NEVER : call.guard().environment().now();
  }

  private void watchSilence(CallView watched) {
    Environment environment = watched.guard().environment();
    long idle = watched.idleNanos();
    long last = heardAt;
    long left = last == Environment.NEVER ? idle : last + idle - environment.now();
    if (left <= 0) {
      watched
          .guard()
          .onWorker(() -> stop(IoFailures.timeout(watched.guard().saysStalled(idle), null)));
    } else if (!wanted.isDone()) {
      Future<?> timer = environment.schedule(left, () -> watchSilence(watched));
      wanted.whenComplete((reply, thrown) -> timer.cancel(false));
    }
  }

  @Override
  public void updateCapacity(CapacityChannel channel) throws IOException {
    if (!passesOn) {
      channel.update(Integer.MAX_VALUE);
      return;
    }
    heardAt = Environment.NEVER;
    request.consumer.updateCapacity(
        increment -> {
          heard();
          channel.update(increment);
        });
  }

  @Override
  public void consume(ByteBuffer data) throws IOException {
    if (heardAt != Environment.NEVER) {
      heard();
    }
    BodyCopy body = held;
    Recording copy = recording;
    if (body != null || copy != null) {
      byte[] bytes = new byte[data.remaining()];
      data.duplicate().get(bytes);
      if (body != null && body.tryAdd(bytes, 0, bytes.length)) {
        ((Buffer) data).position(data.limit()); // Java 8 has this method only in Buffer.
        return;
      }
      if (body != null) {
        passOn();
        request.consumer.consume(ByteBuffer.wrap(body.toByteArray()));
        body.release();
      } else if (copy != null) {
        copy.append(bytes, 0, bytes.length);
      }
    }
    request.consumer.consume(data);
  }

  @Override
  public void streamEnd(@Nullable List<? extends Header> trailers)
      throws HttpException, IOException {
    end();
    if (passesOn) {
      request.consumer.streamEnd(trailers);
    }
  }

  private void end() {
    heardAt = Environment.NEVER;
    if (recording != null) {
      recording.complete();
    }
    if (!passesOn) {
      Objects.requireNonNull(whenRead).completed(null);
    }
  }

  @Override
  public void informationResponse(HttpResponse response, HttpContext context)
      throws HttpException, IOException {
    request.consumer.informationResponse(response, context);
  }

  @Override
  public void failed(Exception cause) {
    if (passesOn) {
      request.consumer.failed(cause);
    }
  }

  @Override
  public void releaseResources() {
    if (passesOn) {
      request.consumer.releaseResources();
    }
  }
}
