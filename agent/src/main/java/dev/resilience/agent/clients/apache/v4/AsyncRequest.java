package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.apache.AsyncAttempt;
import dev.resilience.agent.clients.apache.Callbacks;
import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.clients.apache.Reply;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.PushedResponse;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.http.HttpHost;
import org.apache.http.HttpInetConnection;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
import org.apache.http.concurrent.BasicFuture;
import org.apache.http.concurrent.FutureCallback;
import org.apache.http.nio.client.HttpAsyncClient;
import org.apache.http.nio.protocol.HttpAsyncRequestProducer;
import org.apache.http.nio.protocol.HttpAsyncResponseConsumer;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One request through the async client. Its results are {@link Reply}s until it is delivered. */
@SuppressWarnings("FutureReturnValueIgnored") // Each continuation only passes an outcome on.
final class AsyncRequest extends Apache4Request<Reply<HttpResponse>> {
  private static final String CONNECTION = "http.connection";

  private final HttpAsyncResponseConsumer<?> consumer;

  final RequestSource source;
  private final @Nullable FutureCallback<@Nullable Object> callback;

  private volatile @Nullable Exchange exchange;
  private volatile @Nullable Object earlierConnection;

  /** The arguments are those of {@code execute}. */
  @SuppressWarnings("unchecked") // What the consumer makes is only ever handed back to the caller.
  AsyncRequest(Site site, Object client, HttpHost host, HttpRequest head, Object[] arguments) {
    super(site, client, host, head, (HttpContext) arguments[2]);
    source = new RequestSource((HttpAsyncRequestProducer) arguments[0], host, head);
    consumer = (HttpAsyncResponseConsumer<?>) arguments[1];
    callback = (FutureCallback<@Nullable Object>) arguments[3];
  }

  @Override
  protected OutgoingBody body() {
    return entity == null
        ? OutgoingBody.NONE
        : new OutgoingBody(
            -1, () -> source.startsOver() && Entities.PARTS.canStartOver(entity), source::writeTo);
  }

  /** The client puts the connection into the context just before it writes to it. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  protected boolean neverLeft(Throwable thrown) {
    return context != null && context.getAttribute(CONNECTION) == earlierConnection;
  }

  @Override
  protected boolean mayAddCredentials() {
    return !source.isClients() || super.mayAddCredentials();
  }

  /** Returns the arguments for a call that no rule acts on, whose outcome is only looked at. */
  Object[] observed() {
    return argumentsOf(source.asGiven(), null, callback);
  }

  @Override
  protected Object[] prepare(CallView call) {
    // The client sends even an aborted request, so only a retry is held back.
    boolean isRetry = exchange != null;
    HttpAsyncRequestProducer producer =
        source.borrow(
            host,
            request,
            count -> upload.moved(count, this::ports),
            () -> isRetry && isCancelled());
    return argumentsOf(producer, call.snapshot(), null);
  }

  /** Begins an attempt, and returns the arguments of its {@code execute}. */
  private Object[] argumentsOf(
      HttpAsyncRequestProducer producer,
      @Nullable CallView call,
      @Nullable FutureCallback<@Nullable Object> alsoTold) {
    Exchange next = new Exchange(consumer, PushedResponse.ofAttempt(this, call));
    exchange = next;
    HttpContext used = nextContext();
    earlierConnection = used.getAttribute(CONNECTION);
    return new Object[] {
      producer, next, used, Callbacks.completing(next.reported, FutureCallback.class, alsoTold)
    };
  }

  private int ports() {
    try {
      HttpInetConnection connection =
          (HttpInetConnection) Objects.requireNonNull(context).getAttribute(CONNECTION);
      return SendQueues.key(
          connection.getLocalPort(), new InetSocketAddress(connection.getRemotePort()));
    } catch (RuntimeException givenBack) {
      return 0;
    }
  }

  @Override
  protected CompletableFuture<Reply<HttpResponse>> respond(PlainResponse plain) {
    return Reply.inMemory(responseOf(plain), plain.body());
  }

  @Override
  protected @Nullable CompletableFuture<Reply<HttpResponse>> sendTo(Alternate to) {
    HttpContext own = contextFor(to);
    if (own == null) {
      return null;
    }
    Exchange alternate = new Exchange(consumer, PushedResponse.ofAlternate(this, to));
    FutureCallback<@Nullable Object> told =
        Callbacks.completing(alternate.reported, FutureCallback.class, null);
    HttpAsyncRequestProducer producer =
        source.borrow(hostOf(to), requestFor(to), count -> {}, () -> false);
    @SuppressWarnings("NullAway") // The client passes on whatever its consumer makes.
    Future<?> sent = ((HttpAsyncClient) identity).execute(producer, alternate, own, told);
    return alternate.cancelling(sent);
  }

  @Override
  protected void discard(Reply<HttpResponse> reply) {
    reply.made.cancel(true);
  }

  @Override
  protected CompletableFuture<?> deliver(CallView call, Reply<HttpResponse> reply) {
    return reply.deliver(
        this,
        body -> {
          HttpContext used = context != null ? context : nextContext();
          used.setAttribute(RESPONSE, reply.head);
          return new Replay(consumer, used, body).start(reply.head);
        });
  }

  /**
   * Gives the outcome of the whole call to the caller's producer, consumer, future and callback.
   */
  private void finish(
      BasicFuture<@Nullable Object> future, @Nullable Object value, @Nullable Throwable thrown) {
    boolean wasCancelled =
        thrown instanceof CancellationException || (thrown != null && isCancelled());
    Exception failure = AsyncAttempt.asException(thrown);
    try (Closeable producer = source.own;
        Closeable reader = consumer) {
      if (wasCancelled) {
        consumer.cancel();
      } else if (failure != null) {
        source.own.failed(failure);
        consumer.failed(failure);
      }
    } catch (IOException whileClosing) {
      // The client does not tell the caller of this either.
    } finally {
      if (wasCancelled) {
        future.cancel(true);
      } else if (failure != null) {
        future.failed(failure);
      } else {
        future.completed(value);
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

    /** The client reports a full pool with a {@code TimeoutException}. */
    @Override
    protected boolean isFailure(Rule rule, Throwable thrown) {
      return super.isFailure(rule, thrown) || thrown instanceof TimeoutException;
    }

    @Override
    public Object promise(CompletableFuture<@Nullable Object> outcome) {
      BasicFuture<@Nullable Object> future =
          new BasicFuture<@Nullable Object>(callback) {
            @Override
            public boolean cancel(boolean mayInterrupt) {
              boolean cancelled = super.cancel(mayInterrupt);
              outcome.cancel(mayInterrupt);
              return cancelled;
            }
          };
      outcome.whenComplete((value, thrown) -> finish(future, value, thrown));
      return future;
    }
  }
}
