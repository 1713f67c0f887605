package dev.resilience.agent.clients.apache.v3;

import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.ClientSettings;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Relocation;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.apache.commons.httpclient.Header;
import org.apache.commons.httpclient.HostConfiguration;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpConnection;
import org.apache.commons.httpclient.HttpHost;
import org.apache.commons.httpclient.HttpMethodBase;
import org.apache.commons.httpclient.HttpState;
import org.apache.commons.httpclient.auth.CredentialsProvider;
import org.apache.commons.httpclient.methods.EntityEnclosingMethod;
import org.apache.commons.httpclient.methods.ExpectContinueMethod;
import org.apache.commons.httpclient.methods.GetMethod;
import org.apache.commons.httpclient.methods.HeadMethod;
import org.apache.commons.httpclient.methods.RequestEntity;
import org.apache.commons.httpclient.params.HostParams;
import org.apache.commons.httpclient.protocol.Protocol;
import org.apache.commons.httpclient.protocol.SSLProtocolSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * One request through Commons HttpClient 3.1. A result is the status of the method's own response,
 * or else another method, which holds the response of a fallback.
 */
final class Apache3Request extends TypedRequest<Object> {
  final HttpMethodBase method;
  private final Internals internals;
  private final HttpClient client;
  private final HostConfiguration host;
  private final HttpState state;
  private boolean hasRun;

  // A redirect changes these in the method, and the client adds to the headers.
  private final @Nullable HttpHost ownHost;
  private final String path;
  private final @Nullable String query;
  private final Header[] headers;

  Apache3Request(
      Site site,
      RequestLine line,
      Internals internals,
      HttpClient client,
      HostConfiguration host,
      HttpMethodBase method,
      HttpState state) {
    super(site, line, client);
    this.internals = internals;
    this.client = client;
    this.host = (HostConfiguration) host.clone();
    this.method = method;
    this.state = state;
    ownHost = internals.host.get(method);
    path = method.getPath();
    query = method.getQueryString();
    headers = method.getRequestHeaders();
  }

  private @Nullable RequestEntity entity() {
    return method instanceof EntityEnclosingMethod
        ? ((EntityEnclosingMethod) method).getRequestEntity()
        : null;
  }

  @Override
  protected HeaderMap headers() {
    RequestEntity entity = entity();
    return mapOf(headers)
        .orImplied("Content-Type", entity == null ? null : entity.getContentType());
  }

  private static HeaderMap mapOf(Header[] headers) {
    return HeaderMap.of(headers, Header::getName, Header::getValue);
  }

  /** The deprecated multipart method has a body, but no entity to ask. */
  @Override
  protected OutgoingBody body() {
    RequestEntity entity = entity();
    if (entity != null || !(method instanceof ExpectContinueMethod)) {
      return OutgoingBody.of(entity, Entities.PARTS, RequestEntity::writeRequest);
    }
    return new OutgoingBody(
        -1, () -> !method.getClass().getName().contains("Multipart"), out -> {});
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return super.neverLeft(thrown) && !method.isRequestSent();
  }

  @Override
  protected boolean mayAddCredentials() {
    return state.getClass() != HttpState.class
        || state.getCookies().length > 0
        || !internals.credentials.require(state).isEmpty()
        || !internals.proxyCredentials.require(state).isEmpty()
        || !Relocation.originalName(method.getClass().getName())
            .startsWith("org.apache.commons.httpclient.")
        || mayAddCredentialsAnywhere();
  }

  private boolean mayAddCredentialsAnywhere() {
    return isConfigured(CredentialsProvider.PROVIDER) || isConfigured(HostParams.DEFAULT_HEADERS);
  }

  private boolean isConfigured(String name) {
    return method.getParams().getParameter(name) != null
        || host.getParams().getParameter(name) != null
        || client.getParams().getParameter(name) != null;
  }

  /** A protocol's socket factory brings the client certificate. */
  @Override
  protected @Nullable Object networkRoute() {
    String socks = Proxies.chosenByDefault(line);
    if (socks == null) {
      return null;
    }
    Protocol protocol = ownHost != null ? Protocol.getProtocol(line.scheme) : host.getProtocol();
    return Arrays.asList(
        socks,
        host.getProxyHost(),
        host.getProxyPort(),
        host.getLocalAddress(),
        method.getParams().getVirtualHost(),
        host.getParams().getVirtualHost(),
        new WeakIdentityMap.Identity(protocol.getSocketFactory()));
  }

  @Override
  protected boolean hasOwnTransport() {
    return ClientSettings.areOwn(line, client, host)
        || hasOwnTls(host.getProtocol())
        || hasOwnTls(Protocol.getProtocol(line.scheme));
  }

  private static boolean hasOwnTls(@Nullable Protocol protocol) {
    return protocol != null
        && protocol.isSecure()
        && protocol.getSocketFactory().getClass() != SSLProtocolSocketFactory.class;
  }

  @Override
  protected boolean isCancelled() {
    return method.isAborted();
  }

  @Override
  protected @Nullable Object @Nullable [] prepare(CallView call) {
    internals.requestSent.set(method, false);
    if (!hasRun) {
      hasRun = true;
      return null;
    }
    internals.dropResponse(method);
    internals.host.set(method, ownHost);
    internals.requestHeaders.require(method).setHeaders(headers);
    method.setPath(path);
    method.setQueryString(query);
    method.getHostAuthState().invalidate();
    method.getProxyAuthState().invalidate();
    return new Object[] {host.clone(), method, state};
  }

  private HttpMethodBase holder(Object result) {
    return result instanceof HttpMethodBase ? (HttpMethodBase) result : method;
  }

  @Override
  protected ResponseHead head(Object result) {
    HttpMethodBase holder = holder(result);
    return new ResponseHead(holder.getStatusCode(), () -> mapOf(holder.getResponseHeaders()));
  }

  @Override
  protected Object withHeader(Object result, String name, String value) {
    internals.addHeader(holder(result), name, value);
    return result;
  }

  @Override
  protected CompletableFuture<Object> respond(PlainResponse plain) throws IOException {
    return CompletableFuture.completedFuture(internals.holding(plain));
  }

  @Override
  protected @Nullable CompletableFuture<Object> sendTo(Alternate to) throws IOException {
    if (!to.forwardCredentials && mayAddCredentialsAnywhere()) {
      return null;
    }
    HttpMethodBase elsewhere = like(to.uri.toASCIIString());
    elsewhere.getParams().setSoTimeout(method.getParams().getSoTimeout());
    to.headers.withoutFraming().forEachValue(elsewhere::addRequestHeader);
    client.executeMethod(host, elsewhere, to.forwardCredentials ? state : new HttpState());
    return CompletableFuture.completedFuture(elsewhere);
  }

  @Override
  protected boolean reachesHostsWithUnderscores() {
    return false;
  }

  private HttpMethodBase like(String url) {
    if (line.method.equals("GET") || line.method.equals("HEAD")) {
      HttpMethodBase read = line.method.equals("GET") ? new GetMethod(url) : new HeadMethod(url);
      read.setFollowRedirects(method.getFollowRedirects());
      return read;
    }
    EntityEnclosingMethod write =
        new EntityEnclosingMethod(url) {
          @Override
          public String getName() {
            return line.method;
          }
        };
    write.setRequestEntity(entity());
    return write;
  }

  @Override
  protected void keep(Object result) {
    InputStream body = result instanceof Integer ? internals.stream.get(method) : null;
    HttpConnection connection = internals.connection.get(method);
    if (body != null && connection != null && bodies.keep(result, () -> body, connection::close)) {
      internals.releaseConnection(method);
      internals.stream.set(method, bodies.openKept());
    }
  }

  @Override
  protected void discard(Object result) {
    internals.dropResponse(holder(result));
  }

  /** The client takes an abort between two attempts for a misuse. */
  @Override
  protected @Nullable CompletableFuture<?> deliverWithoutResponse(
      CallView call, @Nullable Throwable thrown) {
    return isCancelled() && call.attempts() > 1 && thrown instanceof IllegalStateException
        ? failed(new InterruptedIOException("Method has been aborted"))
        : null;
  }

  @Override
  protected CompletableFuture<?> deliver(CallView call, Object result) {
    if (result instanceof HttpMethodBase) {
      internals.install(method, (HttpMethodBase) result);
    }
    InputStream body = internals.stream.get(method);
    long length =
        method.getResponseHeader("Transfer-Encoding") != null
            ? -1
            : method.getResponseContentLength();
    UnaryOperator<InputStream> watch =
        bodies.watcherOf(call, head(method), body == null ? 0 : length, true);
    if (watch != null && body != null) {
      internals.stream.set(method, watch.apply(body));
    }
    return CompletableFuture.completedFuture(method.getStatusCode());
  }
}
