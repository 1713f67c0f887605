package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.apache.Reply;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.IncomingBodies;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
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
  /** The layers of the client find the exchange in the context, under this name. */
  static final String ATTRIBUTE = "dev.resilience.exchange";

  /** The runtimes of stopped attempts. Their context may by now belong to a later attempt. */
  private static final WeakIdentityMap<AsyncExecRuntime, Boolean> STOPPED = new WeakIdentityMap<>();

  /** Hands a response to the caller's consumer. */
  private interface Handover {
    void run() throws HttpException, IOException;
  }

  final AsyncRequest request;
  final CompletableFuture<Reply<HttpResponse>> outcome = new CompletableFuture<>();
  final Completing callback = new Completing();

  /** It is null if no rule acts on the call. */
  private final @Nullable CallView call;

  private final @Nullable Predicate<HttpResponse> holdsBack;
  private volatile @Nullable AsyncExecRuntime runtime;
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
  private @Nullable BodyWatch watch;

  /** An exchange that can hold nothing back passes even a failure on to the caller's consumer. */
  Exchange(
      AsyncRequest request, @Nullable CallView call, @Nullable Predicate<HttpResponse> holdsBack) {
    this.request = request;
    this.call = call;
    this.holdsBack = holdsBack;
    this.passesOn = holdsBack == null;
    callback.future.whenComplete((value, thrown) -> finish(thrown));
  }

  private void finish(@Nullable Throwable thrown) {
    HttpResponse answered = head;
    BodyCopy body = held;
    if (thrown != null || answered == null) {
      outcome.completeExceptionally(thrown != null ? thrown : new IOException("no response"));
    } else {
      outcome.complete(
          new Reply<>(answered, callback.future, body == null ? null : body.toByteArray()));
    }
    if (body != null) {
      body.release();
    }
  }

  boolean isOver() {
    return outcome.isDone();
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
      // This comes first, so that either this thread sees the stop or the stopping thread sees it.
      current.left = true;
    }
    return STOPPED.get(running) == null;
  }

  /** Whether nothing of a stopped attempt was sent, or ever will be. */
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
    if (isOver() && call != null) {
      throw new InterruptedIOException("the attempt was given up");
    }
    head = response;
    whenRead = result;
    handover = () -> request.consumer.consumeResponse(response, entity, context, result);
    boolean isHeldBack = holdsBack != null && holdsBack.test(response);
    boolean streams =
        call != null
            && !isHeldBack
            && entity != null
            && ResponseHead.isEventStream(entity.getContentType());
    if (streams) {
      wanted = callback.future;
      TypedRequest.onCancel(wanted, this::dropConnection);
    }
    if (call != null) {
      watchBody(call, response);
    }
    if (isHeldBack) {
      held = new BodyCopy(IncomingBodies.MAX_KEPT_BYTES);
    } else {
      passOn();
    }
    if (entity == null) {
      end();
    } else if (streams && !outcome.complete(new Reply<>(response, wanted, null))) {
      wanted.cancel(true);
    }
  }

  private void watchBody(CallView guarded, HttpResponse response) {
    GuardView guard = guarded.guard();
    long idle = guarded.idleNanos();
    BodyWatch body = request.bodies.watchPushed(guarded, request.headOf(response), idle);
    body.asked(Long.MAX_VALUE);
    body.onStall(guard, () -> stop(IoFailures.timeout(guard.saysStalled(idle), null)));
    wanted.whenComplete((reply, thrown) -> body.end(false));
    watch = body;
  }

  private void passOn() throws HttpException, IOException {
    held = null;
    passesOn = true;
    request.answerHasBegun = true;
    Objects.requireNonNull(handover).run();
  }

  @Override
  public void updateCapacity(CapacityChannel channel) throws IOException {
    BodyWatch body = watch;
    if (!passesOn) {
      channel.update(Integer.MAX_VALUE);
    } else if (body == null) {
      request.consumer.updateCapacity(channel);
    } else {
      body.readerIsFull();
      request.consumer.updateCapacity(
          increment -> {
            body.asked(Long.MAX_VALUE);
            channel.update(increment);
          });
    }
  }

  @Override
  public void consume(ByteBuffer data) throws IOException {
    if (watch != null) {
      watch.copy(() -> BodyWatch.bytesOf(data));
      watch.passedOn();
    }
    BodyCopy body = held;
    if (body != null && body.tryAdd(BodyWatch.bytesOf(data), 0, data.remaining())) {
      ((Buffer) data).position(data.limit()); // Java 8 has this method only in Buffer.
      return;
    }
    if (body != null) {
      try {
        passOn();
      } catch (HttpException e) {
        throw new IOException(e);
      }
      request.consumer.consume(ByteBuffer.wrap(body.toByteArray()));
      body.release();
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
    if (watch != null) {
      watch.end(true);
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
