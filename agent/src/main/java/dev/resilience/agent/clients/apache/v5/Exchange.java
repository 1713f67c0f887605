package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.apache.AsyncAttempt;
import dev.resilience.agent.clients.apache.Reply;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.PushedResponse;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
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

/** One send of an async request. The client calls this consumer from one thread at a time. */
final class Exchange extends AsyncAttempt<HttpResponse>
    implements AsyncResponseConsumer<@Nullable Object> {
  /** The layers of the client find the exchange in the context, under this name. */
  static final String ATTRIBUTE = "dev.resilience.exchange";

  /** The runtimes of stopped attempts. Their context may by now belong to a later attempt. */
  private static final WeakIdentityMap<AsyncExecRuntime, Boolean> STOPPED = new WeakIdentityMap<>();

  /** Gives the head of a response to the caller's consumer. */
  private interface Handover {
    void run() throws HttpException, IOException;
  }

  final AsyncRequest request;

  private volatile @Nullable AsyncExecRuntime runtime;
  private volatile boolean left;
  private @Nullable Handover handover;
  private @Nullable FutureCallback<@Nullable Object> whenRead;

  Exchange(AsyncRequest request, PushedResponse<Reply<HttpResponse>> response) {
    super(response);
    this.request = request;
  }

  boolean isOver() {
    return outcome.isDone();
  }

  /** Notes the runtime that gets a connection for this attempt. */
  void runsOn(AsyncExecRuntime given) {
    if (STOPPED.get(given) == null) {
      runtime = given;
    }
    // A send that is only observed may be an alternate's, whose own exchange has to stop it.
    if (response.isOnlyObserved() && request.consumer instanceof Exchange) {
      ((Exchange) request.consumer).runsOn(given);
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

  /** Cancelling the client's future does not reach an exchange on a pooled connection. */
  @Override
  protected void dropConnection() {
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
      HttpResponse head,
      @Nullable EntityDetails entity,
      HttpContext context,
      FutureCallback<@Nullable Object> result)
      throws HttpException, IOException {
    whenRead = result;
    handover = () -> request.consumer.consumeResponse(head, entity, context, result);
    if (headCame(head)) {
      handover.run();
    }
    if (entity == null) {
      end();
    } else {
      endIfEventStream(head, entity.getContentType());
    }
  }

  @Override
  public void updateCapacity(CapacityChannel channel) throws IOException {
    if (!response.passesOn()) {
      channel.update(Integer.MAX_VALUE);
      return;
    }
    response.readerWantsMore(false);
    request.consumer.updateCapacity(
        increment -> {
          response.readerWantsMore(true);
          channel.update(increment);
        });
  }

  @Override
  public void consume(ByteBuffer data) throws IOException {
    response.received(data);
    if (!response.passesOn()) {
      BodyCopy held = response.held();
      if (held == null || held.tryAdd(BodyWatch.bytesOf(data), 0, data.remaining())) {
        // Without a copy the attempt has been stopped, and nobody wants its body.
        ((Buffer) data).position(data.limit()); // Java 8 has this method only in Buffer.
        return;
      }
      passOnTooLargeBody();
    }
    request.consumer.consume(data);
  }

  private void passOnTooLargeBody() throws IOException {
    ByteBuffer held = passOn();
    try {
      Objects.requireNonNull(handover).run();
    } catch (HttpException e) {
      throw new IOException(e);
    }
    request.consumer.consume(held);
  }

  @Override
  public void streamEnd(@Nullable List<? extends Header> trailers)
      throws HttpException, IOException {
    end();
    if (response.passesOn()) {
      request.consumer.streamEnd(trailers);
    }
  }

  private void end() {
    response.end(true);
    if (!response.passesOn()) {
      Objects.requireNonNull(whenRead).completed(null);
    }
  }

  @Override
  public void informationResponse(HttpResponse interim, HttpContext context)
      throws HttpException, IOException {
    request.consumer.informationResponse(interim, context);
  }

  @Override
  public void failed(Exception cause) {
    if (reachesConsumer()) {
      request.consumer.failed(cause);
    }
  }

  @Override
  public void releaseResources() {
    if (reachesConsumer()) {
      request.consumer.releaseResources();
    }
  }
}
