package dev.resilience.agent.clients.apache.v3;

import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.protocols.http.BoundedBytes;
import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.KeptBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Relocation;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.commons.httpclient.Header;
import org.apache.commons.httpclient.HostConfiguration;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpConnection;
import org.apache.commons.httpclient.HttpException;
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
 * or else stands in for it: a {@link PlainResponse}, or the method that the alternate answered.
 */
final class Apache3Request extends ResendingRequest {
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
      @Nullable HttpState state) {
    super(site, line);
    this.internals = internals;
    this.client = client;
    this.host = (HostConfiguration) host.clone();
    this.method = method;
    this.state = state != null ? state : client.getState();
    ownHost = internals.host.get(method);
    path = method.getPath();
    query = method.getQueryString();
    headers = method.getRequestHeaders();
  }

  @Override
  protected URI uri() {
    return line.uri(query);
  }

  private @Nullable RequestEntity entity() {
    return method instanceof EntityEnclosingMethod
        ? ((EntityEnclosingMethod) method).getRequestEntity()
        : null;
  }

  @Override
  protected Map<String, List<String>> requestHeaders() {
    Map<String, List<String>> all = byName(headers);
    RequestEntity entity = all.containsKey("Content-Type") ? null : entity();
    if (entity != null && entity.getContentType() != null) {
      HeaderMaps.add(all, "Content-Type", entity.getContentType());
    }
    return all;
  }

  private static Map<String, List<String>> byName(Header[] headers) {
    Map<String, List<String>> all = HeaderMaps.create();
    for (Header header : headers) {
      HeaderMaps.add(all, header.getName(), header.getValue());
    }
    return all;
  }

  /** The deprecated multipart method has a body, but no entity to ask. */
  @Override
  protected boolean isBodyReplayable() {
    RequestEntity entity = entity();
    return entity != null
        ? Entities.canStartOver(entity)
        : !method.getClass().getName().contains("Multipart");
  }

  @Override
  protected byte @Nullable [] requestBody(int limit) throws IOException {
    RequestEntity entity = entity();
    return entity == null ? new byte[0] : BoundedBytes.of(entity::writeRequest, limit);
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return super.neverLeft(thrown) && !method.isRequestSent();
  }

  @Override
  protected int status(@Nullable Object result, @Nullable Throwable thrown) {
    if (result instanceof PlainResponse) {
      return ((PlainResponse) result).status;
    }
    return result == null ? -1 : holder(result).getStatusCode();
  }

  private HttpMethodBase holder(@Nullable Object result) {
    return result instanceof HttpMethodBase ? (HttpMethodBase) result : method;
  }

  @Override
  protected @Nullable String responseHeader(@Nullable Object result, String name) {
    return HeaderMaps.first(
        result instanceof PlainResponse
            ? ((PlainResponse) result).headers
            : byName(holder(result).getResponseHeaders()),
        name);
  }

  @Override
  protected boolean mayAddCredentials() {
    return state.getClass() != HttpState.class
        || state.getCookies().length > 0
        || !internals.credentials.require(state).isEmpty()
        || !internals.proxyCredentials.require(state).isEmpty()
        || !Relocation.originalName(method.getClass().getName())
            .startsWith("org.apache.commons.httpclient.")
        || isConfigured(CredentialsProvider.PROVIDER)
        || isConfigured(HostParams.DEFAULT_HEADERS);
  }

  @Override
  protected boolean hasBody() {
    return method instanceof ExpectContinueMethod;
  }

  /** A protocol's socket factory brings the client certificate. */
  @Override
  protected @Nullable Object networkRoute() {
    String socks = Proxies.chosenByDefault(line);
    return socks == null
        ? null
        : Arrays.asList(
            socks,
            host.getProxyHost(),
            host.getProxyPort(),
            host.getLocalAddress(),
            method.getParams().getVirtualHost(),
            host.getParams().getVirtualHost(),
            factoryOf(ownHost != null ? Protocol.getProtocol(line.scheme) : host.getProtocol()));
  }

  private static Object factoryOf(Protocol protocol) {
    return new WeakIdentityMap.Identity(protocol.getSocketFactory());
  }

  @Override
  protected boolean hasOwnTransport() {
    return holdOwnTransport(client, host)
        || hasOwnTls(host.getProtocol())
        || hasOwnTls(Protocol.getProtocol(line.scheme));
  }

  private static boolean hasOwnTls(@Nullable Protocol protocol) {
    return protocol != null
        && protocol.isSecure()
        && protocol.getSocketFactory().getClass() != SSLProtocolSocketFactory.class;
  }

  private boolean isConfigured(String name) {
    return method.getParams().getParameter(name) != null
        || host.getParams().getParameter(name) != null
        || client.getParams().getParameter(name) != null;
  }

  @Override
  protected Object identity() {
    return client;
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

  @Override
  public void keepDuringWait(Object result) {
    InputStream body = result instanceof Integer ? internals.stream.get(method) : null;
    HttpConnection connection = internals.connection.get(method);
    if (body != null && connection != null) {
      KeptBody kept = keep(() -> body, connection::close);
      if (internals.connection.get(method) != null) {
        connection.setLastResponseInputStream(null);
        connection.releaseConnection();
        internals.connection.set(method, null);
      }
      internals.stream.set(method, kept.open());
    }
  }

  @Override
  public void discard(Object result) {
    if (!(result instanceof PlainResponse)) {
      internals.dropResponse(holder(result));
    }
  }

  @Override
  protected CompletableFuture<?> respond(PlainResponse response) {
    return CompletableFuture.completedFuture(response);
  }

  @Override
  protected @Nullable CompletableFuture<?> sendTo(
      URI uri, Map<String, List<String>> headers, boolean forwardCredentials, Rule rule)
      throws IOException {
    if (!forwardCredentials
        && (isConfigured(CredentialsProvider.PROVIDER)
            || isConfigured(HostParams.DEFAULT_HEADERS))) {
      return null;
    }
    HttpMethodBase elsewhere = like(uri.toASCIIString());
    elsewhere.getParams().setSoTimeout(method.getParams().getSoTimeout());
    HeaderMaps.removeFraming(headers);
    HeaderMaps.forEach(headers, elsewhere::addRequestHeader);
    client.executeMethod(host, elsewhere, forwardCredentials ? state : new HttpState());
    return CompletableFuture.completedFuture(elsewhere);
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
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    Object result = call.result();
    if (result == null) {
      // Aborted between attempts, which the client would take for a misuse.
      return isCancelled() && call.attempts() > 1 && call.thrown() instanceof IllegalStateException
          ? failed(new InterruptedIOException("Method has been aborted"))
          : null;
    }
    try {
      if (result instanceof PlainResponse) {
        internals.install(method, (PlainResponse) result);
      } else if (result instanceof HttpMethodBase) {
        internals.install(method, (HttpMethodBase) result);
      }
    } catch (HttpException badStatus) {
      return failed(badStatus);
    }
    InputStream body = internals.stream.get(method);
    long length =
        method.getResponseHeader("Transfer-Encoding") != null
            ? -1
            : method.getResponseContentLength();
    Function<InputStream, InputStream> watch =
        bodyWatch(
            call,
            method.getStatusCode(),
            () -> byName(method.getResponseHeaders()),
            body == null ? 0 : length,
            true);
    if (watch != null && body != null) {
      internals.stream.set(method, watch.apply(body));
    }
    return CompletableFuture.completedFuture(method.getStatusCode());
  }
}
