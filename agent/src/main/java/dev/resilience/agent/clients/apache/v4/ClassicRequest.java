package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.http.HttpEntity;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
import org.apache.http.client.HttpClient;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One request through the classic client. */
final class ClassicRequest extends Apache4Request<HttpResponse> {
  private static final Entities<HttpEntity> ENTITIES =
      new Entities<>(HttpEntity.class, HttpEntity::getContent, HttpEntity::isRepeatable);

  ClassicRequest(
      Site site,
      HttpClient client,
      HttpHost host,
      HttpRequest request,
      @Nullable HttpContext given) {
    super(site, client, host, request, given);
  }

  @Override
  protected OutgoingBody body() {
    return OutgoingBody.of(entity, Entities.PARTS, HttpEntity::writeTo);
  }

  @Override
  protected @Nullable Object[] prepare(CallView call) {
    return new @Nullable Object[] {call.arguments()[0], request, nextContext()};
  }

  /** The response has the type that the woven method returns, which from 4.3 can be closed. */
  @Override
  protected CompletableFuture<HttpResponse> respond(PlainResponse plain) {
    HttpResponse response = responseOf(plain);
    Class<? extends HttpResponse> type =
        site.methodType().returnType().asSubclass(HttpResponse.class);
    Interposed.Handler closeable =
        (method, arguments, own) -> method.equals("close") ? null : own.call();
    return CompletableFuture.completedFuture(
        type.isInstance(response) ? response : Interposed.before(response, type, closeable));
  }

  @Override
  protected @Nullable CompletableFuture<HttpResponse> sendTo(Alternate to) throws IOException {
    HttpContext own = contextFor(to);
    return own == null
        ? null
        : CompletableFuture.completedFuture(
            ((HttpClient) identity).execute(hostOf(to), requestFor(to), own));
  }

  @Override
  protected void keep(HttpResponse response) {
    response.setEntity(ENTITIES.kept(bodies, response, response.getEntity()));
  }

  @Override
  protected void discard(HttpResponse response) {
    Entities.dropConnection(response.getEntity());
  }

  @Override
  protected @Nullable CompletableFuture<?> deliver(CallView call, HttpResponse response) {
    HttpEntity body = response.getEntity();
    long length = body == null ? 0 : body.getContentLength();
    response.setEntity(
        ENTITIES.wrapped(body, bodies.watcherOf(call, head(response), length, true)));
    return null;
  }
}
