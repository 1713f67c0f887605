package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.CompletableFuture;
import org.apache.hc.client5.http.classic.HttpClient;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One request through the classic client. */
final class ClassicRequest extends Apache5Request<ClassicHttpResponse> {
  private static final Entities<HttpEntity> ENTITIES =
      new Entities<>(HttpEntity.class, HttpEntity::getContent, HttpEntity::isRepeatable);

  private final ClassicHttpRequest request;
  private final MethodHandle adapt;

  /** The arguments are those of {@code doExecute}. */
  ClassicRequest(
      Site site,
      Object client,
      ClassicHttpRequest request,
      Object[] arguments,
      MethodHandle adapt) {
    super(
        site,
        client,
        (HttpHost) arguments[0],
        request,
        request.getEntity(),
        (HttpContext) arguments[2]);
    this.request = request;
    this.adapt = adapt;
  }

  @Override
  protected OutgoingBody body() {
    return OutgoingBody.of(request.getEntity(), Entities.PARTS, HttpEntity::writeTo);
  }

  @Override
  protected boolean isCancelled() {
    return request instanceof CancellableDependency
        && ((CancellableDependency) request).isCancelled();
  }

  @Override
  protected @Nullable Object[] prepare(CallView call) {
    return new @Nullable Object[] {call.arguments()[0], request, nextContext()};
  }

  @Override
  protected CompletableFuture<ClassicHttpResponse> respond(PlainResponse plain) throws Throwable {
    ClassicHttpResponse response = filled(new BasicClassicHttpResponse(plain.status), plain);
    HeaderMap headers = plain.headers();
    ContentType type = ContentType.parseLenient(headers.first("Content-Type"));
    response.setEntity(new ByteArrayEntity(plain.body(), type, headers.first("Content-Encoding")));
    return CompletableFuture.completedFuture((ClassicHttpResponse) adapt.invoke(response));
  }

  @Override
  protected @Nullable CompletableFuture<ClassicHttpResponse> sendTo(Alternate to)
      throws IOException {
    ClassicHttpRequest elsewhere = new BasicClassicHttpRequest(line.method, to.uri);
    elsewhere.setEntity(request.getEntity());
    HttpContext context = readdress(elsewhere, to);
    if (context == null) {
      return null;
    }
    HttpResponse response = ((HttpClient) identity).execute(elsewhere, context);
    return CompletableFuture.completedFuture((ClassicHttpResponse) response);
  }

  @Override
  protected void keep(ClassicHttpResponse response) {
    response.setEntity(ENTITIES.kept(bodies, response, response.getEntity()));
  }

  @Override
  protected void discard(ClassicHttpResponse response) {
    Entities.dropConnection(response.getEntity());
  }

  @Override
  protected @Nullable CompletableFuture<?> deliver(CallView call, ClassicHttpResponse response) {
    HttpEntity body = response.getEntity();
    long length = body == null ? 0 : body.getContentLength();
    response.setEntity(
        ENTITIES.wrapped(body, bodies.watcherOf(call, head(response), length, true)));
    return null;
  }
}
