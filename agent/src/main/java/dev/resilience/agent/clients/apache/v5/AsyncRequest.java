package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.protocols.http.BoundedBytes;
import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Recording;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Relocation;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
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
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.impl.BasicEntityDetails;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.message.BasicHttpResponse;
import org.apache.hc.core5.http.nio.AsyncDataProducer;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.apache.hc.core5.http.nio.AsyncRequestProducer;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One request through the async client. Its results are {@link Reply}s until it is delivered. */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only passes an outcome on.
final class AsyncRequest extends Apache5Request implements AsyncOperation {
  final AsyncResponseConsumer<@Nullable Object> consumer;

  /** Once it has, it cannot be given another response. */
  volatile boolean consumerHasBegun;

  private final @Nullable Object[] arguments;
  private final AsyncRequestProducer producer;
  private final @Nullable AsyncEntityProducer body;
  private final @Nullable FutureCallback<@Nullable Object> callback;
  private volatile @Nullable Exchange exchange;

  /** The arguments are those of {@code doExecute}. */
  @SuppressWarnings("unchecked") // What the consumer makes is only ever handed back to the caller.
  AsyncRequest(
      Site site,
      RequestLine line,
      Object client,
      HttpRequest head,
      @Nullable AsyncDataProducer body,
      @Nullable Object[] arguments) {
    super(site, line, client, (HttpHost) arguments[0], head, (HttpContext) arguments[4]);
    this.arguments = arguments;
    this.body = (AsyncEntityProducer) body;
    producer = (AsyncRequestProducer) Objects.requireNonNull(arguments[1]);
    consumer = (AsyncResponseConsumer<@Nullable Object>) Objects.requireNonNull(arguments[2]);
    callback = (FutureCallback<@Nullable Object>) arguments[5];
  }

  @Override
  @Nullable String contentType() {
    return body == null ? null : body.getContentType();
  }

  @Override
  @Nullable String contentEncoding() {
    return body == null ? null : body.getContentEncoding();
  }

  @Override
  HttpResponse headOf(Object result) {
    return ((Reply) result).head;
  }

  @Override
  protected boolean isBodyReplayable() {
    return producer.isRepeatable() && Entities.canStartOver(body);
  }

  @Override
  protected boolean hasBody() {
    return body != null;
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    Exchange last = exchange;
    return thrown instanceof TimedOut ? last != null && last.neverLeft() : super.neverLeft(thrown);
  }

  @Override
  public void discard(Object result) {
    CompletableFuture<?> events = ((Reply) result).rest;
    if (events != null) {
      events.cancel(true);
    }
  }

  @Override
  protected byte @Nullable [] requestBody(int limit) throws IOException {
    return body == null ? new byte[0] : BoundedBytes.of(new ProducedBody(body), limit);
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return !consumerHasBegun ? super.repeatable(call) : Repeatable.NEVER;
  }

  @Override
  protected boolean mayAddCredentials() {
    return !Relocation.originalName(producer.getClass().getName()).startsWith("org.apache.hc.")
        || super.mayAddCredentials();
  }

  @Override
  protected boolean isCancelled() {
    return false; // The driver sees that on the caller's future.
  }

  /** The arguments for a call that no rule acts on, whose outcome is only looked at. */
  @Nullable Object[] observed() {
    Exchange observer = new Exchange(this, null, response -> false);
    exchange = observer;
    @Nullable Object[] replaced = arguments.clone();
    if (isControlled()) { // The deadline of the method that it is inside has to reach it.
      HttpContext context = nextContext();
      context.setAttribute(Exchange.ATTRIBUTE, observer);
      observer.callback.future.whenComplete(
          (value, thrown) -> context.removeAttribute(Exchange.ATTRIBUTE));
      replaced[4] = context;
    }
    replaced[2] = observer;
    replaced[5] = new Both(observer.callback, callback);
    return replaced;
  }

  @Override
  protected @Nullable Object[] prepare(CallView call) {
    Rule rule = call.rule();
    if (exchange != null) {
      producer.releaseResources(); // Rewinds its body.
    }
    CallView view = call.snapshot();
    Exchange next =
        new Exchange(this, view, response -> view.mayReplaceFailure() && hasFailed(rule, response));
    exchange = next;
    HttpClientContext context = nextContext();
    context.setAttribute(Exchange.ATTRIBUTE, next);
    Object followed = body == null ? producer : new FollowedProducer(producer, upload(), context);
    return new @Nullable Object[] {
      arguments[0], followed, next, arguments[3], context, next.callback
    };
  }

  private boolean hasFailed(Rule rule, HttpResponse response) {
    return judgeStatus(rule, response.getCode(), header(response, "Content-Type"))
        == Verdict.FAILURE;
  }

  @Nullable Recording recordingOf(CallView call, HttpResponse response) {
    return recording(call, response.getCode(), () -> headersOf(response));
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
    outcome.whenComplete(
        (value, thrown) -> {
          try {
            if (thrown != null && !consumerHasBegun) {
              consumer.failed(Completing.asException(thrown));
              consumer.releaseResources();
            }
            if (exchange == null) {
              producer.releaseResources();
            }
            if (arguments[4] != null) {
              ((HttpContext) arguments[4]).removeAttribute(Exchange.ATTRIBUTE);
            }
          } finally {
            Completing.settle(future, value, thrown);
          }
        });
    return future;
  }

  @Override
  protected CompletableFuture<?> respond(PlainResponse plain) throws IOException {
    if (consumerHasBegun) {
      throw new IOException("the caller's consumer has had a part of another response");
    }
    HttpResponse head = new BasicHttpResponse(plain.status);
    head.setVersion(HttpVersion.HTTP_1_1);
    HeaderMaps.forEach(plain.headers, head::addHeader);
    return CompletableFuture.completedFuture(new Reply(head, null, plain.body()));
  }

  @Override
  protected @Nullable CompletableFuture<?> sendTo(
      URI uri, Map<String, List<String>> headers, boolean forwardCredentials, Rule rule) {
    HttpRequest elsewhere = new BasicHttpRequest(line.method, uri);
    HttpContext context = readdress(elsewhere, headers, forwardCredentials);
    if (context == null) {
      return null;
    }
    producer.releaseResources();
    Exchange alternate =
        new Exchange(
            this,
            null,
            response -> {
              markAsAlternate(response);
              return hasFailed(rule, response);
            });
    alternate.passNothingOnYet();
    Future<?> sent =
        ((HttpAsyncClient) client)
            .execute(
                new BasicRequestProducer(elsewhere, body),
                alternate,
                null,
                context,
                alternate.callback);
    alternate.outcome.whenComplete(
        (reply, thrown) -> {
          if (thrown instanceof CancellationException) {
            sent.cancel(true);
          }
        });
    return alternate.outcome;
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    Reply reply = (Reply) call.result();
    if (reply != null && reply.rest != null) {
      return reply.rest;
    }
    if (reply == null || reply.held == null) {
      return reply == null ? null : CompletableFuture.completedFuture(reply.value);
    }
    Completing made = new Completing();
    consumerHasBegun = true;
    try {
      EntityDetails entity =
          reply.held.length == 0
              ? null
              : new BasicEntityDetails(
                  reply.held.length, ContentType.parseLenient(header(reply.head, "Content-Type")));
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

  /** Tells the agent, and then the caller, on whose thread any exception stays. */
  private static final class Both implements FutureCallback<@Nullable Object> {
    private final List<FutureCallback<@Nullable Object>> all = new ArrayList<>();

    Both(Completing ours, @Nullable FutureCallback<@Nullable Object> callers) {
      all.add(ours);
      if (callers != null) {
        all.add(callers);
      }
    }

    @Override
    public void completed(@Nullable Object value) {
      all.forEach(each -> each.completed(value));
    }

    @Override
    public void failed(Exception failure) {
      all.forEach(each -> each.failed(failure));
    }

    @Override
    public void cancelled() {
      all.forEach(FutureCallback::cancelled);
    }
  }
}
