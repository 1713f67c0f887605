package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.clients.apache.Pipeline;
import dev.resilience.agent.protocols.http.BoundedBytes;
import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.KeptBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.hc.client5.http.classic.HttpClient;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One request through the classic client. */
final class ClassicRequest extends Apache5Request {
  private final ClassicHttpRequest request;
  private final MethodHandle adapt;

  /** The latest wait for the pool, until it has been cancelled. */
  private volatile @Nullable Cancellable lease;

  /** Takes note of the wait that the pool returns. */
  final class Leasing extends ResilienceCall {
    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      lease = (Cancellable) result;
      return KEEP;
    }
  }

  ClassicRequest(
      Site site,
      RequestLine line,
      Object client,
      @Nullable HttpHost host,
      ClassicHttpRequest request,
      @Nullable HttpContext given,
      MethodHandle adapt) {
    super(site, line, client, host, request, given);
    this.request = request;
    this.adapt = adapt;
  }

  @Override
  @Nullable String contentType() {
    return request.getEntity() == null ? null : request.getEntity().getContentType();
  }

  @Override
  @Nullable String contentEncoding() {
    return request.getEntity() == null ? null : request.getEntity().getContentEncoding();
  }

  @Override
  HttpResponse headOf(Object result) {
    return (HttpResponse) result;
  }

  @Override
  protected boolean isBodyReplayable() {
    return Entities.canStartOver(request.getEntity());
  }

  @Override
  protected boolean hasBody() {
    return request.getEntity() != null;
  }

  @Override
  protected byte @Nullable [] requestBody(int limit) throws IOException {
    return request.getEntity() == null
        ? new byte[0]
        : BoundedBytes.of(request.getEntity()::writeTo, limit);
  }

  @Override
  protected boolean isCancelled() {
    return request instanceof CancellableDependency
        && ((CancellableDependency) request).isCancelled();
  }

  /** An interrupt would leave the wait in the pool, and 5.1 then loses a connection to it. */
  @Override
  public @Nullable Abort abort() {
    Cancellable waiting = lease;
    return waiting == null
        ? null
        : () -> {
          waiting.cancel();
          lease = null;
        };
  }

  @Override
  public StoppedBy stoppedBy() {
    return lease == null ? StoppedBy.SOCKET_OR_INTERRUPT : StoppedBy.SOCKET;
  }

  @Override
  protected @Nullable Object[] prepare(CallView call) {
    return new @Nullable Object[] {call.arguments()[0], request, nextContext()};
  }

  @Override
  public void keepDuringWait(Object result) {
    ClassicHttpResponse response = (ClassicHttpResponse) result;
    HttpEntity entity = response.getEntity();
    if (entity != null && !(entity instanceof ReplacedEntity)) {
      KeptBody kept = keep(entity::getContent, () -> ReplacedEntity.dropConnection(entity));
      response.setEntity(new ReplacedEntity(entity, kept::open));
    }
  }

  @Override
  public void discard(Object result) {
    ReplacedEntity.dropConnection(((ClassicHttpResponse) result).getEntity());
  }

  @Override
  protected CompletableFuture<?> respond(PlainResponse plain) throws Throwable {
    ClassicHttpResponse response = new BasicClassicHttpResponse(plain.status);
    response.setVersion(HttpVersion.HTTP_1_1);
    HeaderMaps.forEach(plain.headers, response::addHeader);
    response.setEntity(
        new ByteArrayEntity(
            plain.body(),
            ContentType.parseLenient(header(response, "Content-Type")),
            header(response, "Content-Encoding")));
    return CompletableFuture.completedFuture(adapt.invoke(response));
  }

  @Override
  protected @Nullable CompletableFuture<?> sendTo(
      URI uri, Map<String, List<String>> headers, boolean forwardCredentials, Rule rule)
      throws IOException {
    ClassicHttpRequest elsewhere = new BasicClassicHttpRequest(line.method, uri);
    elsewhere.setEntity(request.getEntity());
    HttpContext context = readdress(elsewhere, headers, forwardCredentials);
    if (context == null) {
      return null;
    }
    HttpResponse response = ((HttpClient) client).execute(elsewhere, context);
    markAsAlternate(response);
    return CompletableFuture.completedFuture(response);
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    ClassicHttpResponse response = (ClassicHttpResponse) call.result();
    HttpEntity entity = response == null ? null : response.getEntity();
    if (response != null) {
      Function<InputStream, InputStream> watch =
          bodyWatch(
              call,
              response.getCode(),
              () -> headersOf(response),
              entity == null ? 0 : entity.getContentLength(),
              true);
      if (watch != null && entity != null) {
        UnaryOperator<Object> watched =
            own ->
                new ReplacedEntity(
                    (HttpEntity) own, () -> watch.apply(((HttpEntity) own).getContent()));
        if (!Pipeline.rewrap(entity, watched)) {
          response.setEntity((HttpEntity) watched.apply(entity));
        }
      }
    }
    return null;
  }
}
