package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.clients.apache.Reply;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.weave.Relocation;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.hc.client5.http.async.HttpAsyncClient;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.concurrent.ComplexFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.impl.BasicEntityDetails;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.message.BasicHttpResponse;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.apache.hc.core5.http.nio.AsyncRequestProducer;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One request through the async client. Its results are {@link Reply}s until it is delivered. */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only passes an outcome on.
final class AsyncRequest extends Apache5Request<Reply<HttpResponse>> {
  final AsyncResponseConsumer<@Nullable Object> consumer;
  private final Object[] arguments;
  private final AsyncRequestProducer producer;
  private final @Nullable AsyncEntityProducer body;
  private final @Nullable FutureCallback<@Nullable Object> callback;
  private volatile @Nullable Exchange exchange;

  /** The arguments are those of {@code doExecute}. */
  @SuppressWarnings("unchecked") // What the consumer makes is only ever handed back to the caller.
  AsyncRequest(
      Site site,
      Object client,
      HttpRequest head,
      @Nullable AsyncEntityProducer body,
      Object[] arguments) {
    super(site, client, (HttpHost) arguments[0], head, body, (HttpContext) arguments[4]);
    this.arguments = arguments;
    this.body = body;
    producer = (AsyncRequestProducer) arguments[1];
    consumer = (AsyncResponseConsumer<@Nullable Object>) Objects.requireNonNull(arguments[2]);
    callback = (FutureCallback<@Nullable Object>) arguments[5];
  }

  @Override
  protected OutgoingBody body() {
    return producer.isRepeatable()
        ? OutgoingBody.of(body, Entities.PARTS, ProducedBody::write)
        : new OutgoingBody(body == null ? 0 : -1, () -> false, out -> {});
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    Exchange last = exchange;
    return thrown instanceof TimedOut ? last != null && last.neverLeft() : super.neverLeft(thrown);
  }

  @Override
  protected boolean mayAddCredentials() {
    return !Relocation.originalName(producer.getClass().getName()).startsWith("org.apache.hc.")
        || super.mayAddCredentials();
  }

  /** Returns the arguments for a call that no rule acts on, whose outcome is only looked at. */
  Object[] observed() {
    Exchange observer = new Exchange(this, null, null);
    observer.callback.next = callback;
    exchange = observer;
    Object[] replaced = arguments.clone();
    if (sends.areControlled()) {
      // The deadline of the method that it is inside has to reach it.
      HttpContext context = nextContext();
      context.setAttribute(Exchange.ATTRIBUTE, observer);
      observer.callback.future.whenComplete(
          (value, thrown) -> context.removeAttribute(Exchange.ATTRIBUTE));
      replaced[4] = context;
    }
    replaced[2] = observer;
    replaced[5] = observer.callback;
    return replaced;
  }

  @Override
  protected @Nullable Object[] prepare(CallView call) {
    if (exchange != null) {
      producer.releaseResources(); // Rewinds its body.
    }
    CallView view = call.snapshot();
    Exchange next =
        new Exchange(
            this,
            view,
            response -> view.mayReplaceFailure() && hasFailed(view.rule(), headOf(response)));
    exchange = next;
    HttpClientContext context = nextContext();
    context.setAttribute(Exchange.ATTRIBUTE, next);
    Object followed = body == null ? producer : new FollowedProducer(producer, upload, context);
    return new @Nullable Object[] {
      arguments[0], followed, next, arguments[3], context, next.callback
    };
  }

  @Override
  protected ResponseHead head(Reply<HttpResponse> reply) {
    return headOf(reply.head);
  }

  @Override
  protected Reply<HttpResponse> withHeader(Reply<HttpResponse> reply, String name, String value) {
    reply.head.addHeader(name, value);
    return reply;
  }

  @Override
  protected CompletableFuture<Reply<HttpResponse>> respond(PlainResponse plain) {
    HttpResponse head = filled(new BasicHttpResponse(plain.status), plain);
    return CompletableFuture.completedFuture(
        new Reply<>(head, new CompletableFuture<>(), plain.body()));
  }

  @Override
  protected @Nullable CompletableFuture<Reply<HttpResponse>> sendTo(Alternate to) {
    HttpRequest elsewhere = new BasicHttpRequest(line.method, to.uri);
    HttpContext context = readdress(elsewhere, to);
    if (context == null) {
      return null;
    }
    producer.releaseResources();
    // The response is marked at its head, since the caller's consumer reads that at once.
    Exchange alternate =
        new Exchange(
            this,
            null,
            response ->
                to.discards(
                    head(
                        markedAsAlternate(
                            new Reply<>(response, new CompletableFuture<>(), null)))));
    AsyncRequestProducer again = new BasicRequestProducer(elsewhere, body);
    Future<?> sent =
        ((HttpAsyncClient) identity).execute(again, alternate, null, context, alternate.callback);
    onCancel(alternate.outcome, () -> sent.cancel(true));
    return alternate.outcome;
  }

  @Override
  protected void discard(Reply<HttpResponse> reply) {
    reply.made.cancel(true);
  }

  @Override
  protected CompletableFuture<?> deliver(CallView call, Reply<HttpResponse> reply) {
    if (reply.held == null) {
      return reply.made;
    }
    Completing made = new Completing();
    answerHasBegun = true;
    try {
      ContentType type = ContentType.parseLenient(mapOf(reply.head).first("Content-Type"));
      EntityDetails entity =
          reply.held.length == 0 ? null : new BasicEntityDetails(reply.held.length, type);
      consumer.consumeResponse(reply.head, entity, HttpClientContext.create(), made);
      if (entity != null) {
        consumer.consume(ByteBuffer.wrap(reply.held));
        consumer.streamEnd(null);
      }
    } catch (IOException | HttpException | RuntimeException thrownByConsumer) {
      consumer.failed(thrownByConsumer);
      made.failed(thrownByConsumer);
    } finally {
      consumer.releaseResources();
    }
    return made.future;
  }

  /** Gives the outcome of the whole call to the caller's consumer, future and callback. */
  private void finish(
      ComplexFuture<@Nullable Object> future, @Nullable Object value, @Nullable Throwable thrown) {
    Exception failure =
        thrown == null || thrown instanceof Exception
            ? (Exception) thrown
            : new ExecutionException(thrown);
    try {
      if (failure != null && !answerHasBegun) {
        consumer.failed(failure);
        consumer.releaseResources();
      }
      if (exchange == null) {
        producer.releaseResources();
      }
      if (arguments[4] != null) {
        ((HttpContext) arguments[4]).removeAttribute(Exchange.ATTRIBUTE);
      }
    } finally {
      if (failure == null) {
        future.completed(value);
      } else if (failure instanceof CancellationException) {
        future.cancel(true);
      } else {
        future.failed(failure);
      }
    }
  }

  /** The request as an async call. */
  final class Call extends HttpCall<Reply<HttpResponse>> implements AsyncOperation {
    Call() {
      super(AsyncRequest.this);
    }

    @Override
    public CompletionStage<?> eventual(Object returned) {
      return Objects.requireNonNull(exchange).outcome;
    }

    @Override
    public void cancel(Object returned, boolean mayInterrupt) {
      Objects.requireNonNull(exchange).stop(new CancellationException());
      AsyncOperation.super.cancel(returned, mayInterrupt);
    }

    @Override
    public Object promise(CompletableFuture<@Nullable Object> outcome) {
      // The application may cast the future to the client's own type.
      ComplexFuture<@Nullable Object> future = new ComplexFuture<>(callback);
      future.setDependency(outcome);
      outcome.whenComplete((value, thrown) -> finish(future, value, thrown));
      return future;
    }
  }
}
