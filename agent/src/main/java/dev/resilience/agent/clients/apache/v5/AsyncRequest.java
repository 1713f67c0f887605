package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.apache.AsyncAttempt;
import dev.resilience.agent.clients.apache.BodyChannels;
import dev.resilience.agent.clients.apache.Callbacks;
import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.clients.apache.Reply;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.PushedResponse;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.weave.Relocation;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import org.apache.hc.client5.http.async.HttpAsyncClient;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.concurrent.ComplexFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.ProtocolVersion;
import org.apache.hc.core5.http.impl.BasicEntityDetails;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.message.BasicHttpResponse;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.apache.hc.core5.http.nio.AsyncRequestProducer;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.DataStreamChannel;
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
        ? OutgoingBody.of(body, Entities.PARTS, AsyncRequest::write)
        : new OutgoingBody(body == null ? 0 : -1, () -> false, out -> {});
  }

  private static void write(AsyncEntityProducer body, OutputStream out) throws IOException {
    body.releaseResources(); // This rewinds the body.
    try {
      BodyChannels.produceInto(out, body::produce, DataStreamChannel.class);
    } finally {
      body.releaseResources();
    }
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
    Exchange observer = new Exchange(this, PushedResponse.ofAttempt(this, null));
    exchange = observer;
    Object[] replaced = arguments.clone();
    if (sends.areControlled()) {
      // The deadline of the method that it is inside has to reach it.
      HttpContext context = nextContext();
      context.setAttribute(Exchange.ATTRIBUTE, observer);
      observer.reported.whenComplete(
          (value, thrown) -> context.removeAttribute(Exchange.ATTRIBUTE));
      replaced[4] = context;
    }
    replaced[2] = observer;
    replaced[5] = Callbacks.completing(observer.reported, FutureCallback.class, callback);
    return replaced;
  }

  @Override
  protected Object[] prepare(CallView call) {
    if (exchange != null) {
      producer.releaseResources(); // This rewinds the body.
    }
    Exchange next = new Exchange(this, PushedResponse.ofAttempt(this, call.snapshot()));
    exchange = next;
    HttpClientContext context = nextContext();
    context.setAttribute(Exchange.ATTRIBUTE, next);
    Object[] replaced = arguments.clone();
    replaced[1] = body == null ? producer : followedProducer(context);
    replaced[2] = next;
    replaced[4] = context;
    replaced[5] = Callbacks.completing(next.reported, FutureCallback.class, null);
    return replaced;
  }

  /** Returns the caller's producer, which reports each part that the connection takes. */
  private AsyncRequestProducer followedProducer(HttpClientContext context) {
    IntConsumer moved = count -> upload.moved(count, () -> ports(context));
    return Interposed.before(
        producer,
        AsyncRequestProducer.class,
        (method, given, own) -> {
          if (method.equals("produce")) {
            Object channel = Objects.requireNonNull(given[0]);
            given[0] = BodyChannels.counting(channel, DataStreamChannel.class, moved);
          }
          return own.call();
        });
  }

  private static int ports(HttpClientContext context) {
    EndpointDetails connection = context.getEndpointDetails();
    ProtocolVersion version = context.getProtocolVersion();
    return connection == null || version == null || version.getMajor() > 1
        ? 0
        : SendQueues.keyOfAddresses(connection.getLocalAddress(), connection.getRemoteAddress());
  }

  @Override
  protected CompletableFuture<Reply<HttpResponse>> respond(PlainResponse plain) {
    return Reply.inMemory(filled(new BasicHttpResponse(plain.status), plain), plain.body());
  }

  @Override
  protected @Nullable CompletableFuture<Reply<HttpResponse>> sendTo(Alternate to) {
    HttpRequest elsewhere = new BasicHttpRequest(line.method, to.uri);
    HttpContext context = readdress(elsewhere, to);
    if (context == null) {
      return null;
    }
    producer.releaseResources();
    Exchange alternate = new Exchange(this, PushedResponse.ofAlternate(this, to));
    context.setAttribute(Exchange.ATTRIBUTE, alternate);
    FutureCallback<@Nullable Object> told =
        Callbacks.completing(alternate.reported, FutureCallback.class, null);
    AsyncRequestProducer again = new BasicRequestProducer(elsewhere, body);
    Future<?> sent = ((HttpAsyncClient) identity).execute(again, alternate, null, context, told);
    return alternate.cancelling(sent);
  }

  @Override
  protected void discard(Reply<HttpResponse> reply) {
    reply.made.cancel(true);
  }

  @Override
  protected CompletableFuture<?> deliver(CallView call, Reply<HttpResponse> reply) {
    return reply.deliver(this, held -> replay(reply.head, held));
  }

  /** Gives the caller's consumer a response from memory, and returns what it makes of that. */
  private CompletableFuture<?> replay(HttpResponse head, byte[] held) {
    CompletableFuture<@Nullable Object> made = new CompletableFuture<>();
    try {
      ContentType type = ContentType.parseLenient(mapOf(head).first("Content-Type"));
      EntityDetails entity = held.length == 0 ? null : new BasicEntityDetails(held.length, type);
      consumer.consumeResponse(
          head,
          entity,
          HttpClientContext.create(),
          Callbacks.completing(made, FutureCallback.class, null));
      if (entity != null) {
        consumer.consume(ByteBuffer.wrap(held));
        consumer.streamEnd(null);
      }
    } catch (IOException | HttpException | RuntimeException thrownByConsumer) {
      consumer.failed(thrownByConsumer);
      made.completeExceptionally(thrownByConsumer);
    } finally {
      consumer.releaseResources();
    }
    return made;
  }

  /** Gives the outcome of the whole call to the caller's consumer, future and callback. */
  private void finish(
      ComplexFuture<@Nullable Object> future, @Nullable Object value, @Nullable Throwable thrown) {
    Exception failure = AsyncAttempt.asException(thrown);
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
      Objects.requireNonNull(exchange).stop();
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
