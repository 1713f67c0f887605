package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.apache.Entities;
import dev.resilience.agent.clients.apache.Pipeline;
import dev.resilience.agent.clients.apache.RequestTarget;
import dev.resilience.agent.clients.apache.Routes;
import dev.resilience.agent.protocols.http.BoundedBytes;
import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.KeptBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.http.Header;
import org.apache.http.HttpEntity;
import org.apache.http.HttpEntityEnclosingRequest;
import org.apache.http.HttpHost;
import org.apache.http.HttpMessage;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
import org.apache.http.auth.AuthState;
import org.apache.http.client.HttpClient;
import org.apache.http.client.methods.HttpUriRequest;
import org.apache.http.impl.client.AbstractHttpClient;
import org.apache.http.impl.client.BasicCookieStore;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.message.BasicHttpEntityEnclosingRequest;
import org.apache.http.message.BasicHttpRequest;
import org.apache.http.protocol.BasicHttpContext;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** One request through Apache HttpClient 4. */
@SuppressWarnings("deprecation") // Old applications configure through parameters.
final class Apache4Request extends ResendingRequest {
  private static final String COOKIES = "http.cookie-store";
  private static final String CREDENTIALS = "http.auth.credentials-provider";
  private static final String RESPONSE = "http.response";
  private static final String CONFIG = "http.request-config";
  private static final String DEFAULT_HEADERS = "http.default-headers";

  private final Site site;
  private final HttpClient client;
  private final HttpHost host;
  private final HttpRequest request;
  private final RequestTarget target;
  private final @Nullable HttpContext given;

  /** The running attempt's, and the response that it held before. */
  private @Nullable HttpContext context;

  private @Nullable Object earlierResponse;

  Apache4Request(
      Site site,
      HttpClient client,
      HttpHost host,
      HttpRequest request,
      @Nullable HttpContext given) {
    this(site, client, host, request, new RequestTarget(request.getRequestLine().getUri()), given);
  }

  private Apache4Request(
      Site site,
      HttpClient client,
      HttpHost host,
      HttpRequest request,
      RequestTarget target,
      @Nullable HttpContext given) {
    super(
        site,
        new RequestLine(
            request.getRequestLine().getMethod(),
            host.getSchemeName(),
            host.getHostName(),
            host.getPort(),
            target.path));
    this.site = site;
    this.client = client;
    this.host = host;
    this.request = request;
    this.target = target;
    this.given = given;
  }

  @Override
  protected URI uri() {
    return line.uri(target.query);
  }

  private @Nullable HttpEntity entity() {
    return request instanceof HttpEntityEnclosingRequest
        ? ((HttpEntityEnclosingRequest) request).getEntity()
        : null;
  }

  @Override
  protected Map<String, List<String>> requestHeaders() {
    HttpEntity entity = entity();
    Map<String, List<String>> headers = headersOf(request);
    for (Header implied :
        entity == null
            ? new Header[0]
            : new Header[] {entity.getContentType(), entity.getContentEncoding()}) {
      if (implied != null && !request.containsHeader(implied.getName())) {
        HeaderMaps.add(headers, implied.getName(), implied.getValue());
      }
    }
    return headers;
  }

  private static Map<String, List<String>> headersOf(HttpMessage message) {
    Map<String, List<String>> headers = HeaderMaps.create();
    for (Header header : message.getAllHeaders()) {
      HeaderMaps.add(headers, header.getName(), header.getValue());
    }
    return headers;
  }

  @Override
  protected boolean isBodyReplayable() {
    return Entities.canStartOver(entity());
  }

  @Override
  protected boolean hasBody() {
    return entity() != null;
  }

  @Override
  protected byte @Nullable [] requestBody(int limit) throws IOException {
    HttpEntity entity = entity();
    return entity == null ? new byte[0] : BoundedBytes.of(entity::writeTo, limit);
  }

  /** A response in the context is a redirect or a challenge, so the request did arrive. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  protected boolean neverLeft(Throwable thrown) {
    HttpContext used = context != null ? context : given;
    return super.neverLeft(thrown)
        && (used == null || used.getAttribute(RESPONSE) == earlierResponse);
  }

  @Override
  protected int status(@Nullable Object result, @Nullable Throwable thrown) {
    return result == null ? -1 : ((HttpResponse) result).getStatusLine().getStatusCode();
  }

  @Override
  protected @Nullable String responseHeader(@Nullable Object result, String name) {
    Header header = result == null ? null : ((HttpResponse) result).getFirstHeader(name);
    return header == null ? null : header.getValue();
  }

  @Override
  protected boolean mayAddCredentials() {
    if (target.namesUser
        || pipeline().mayAddCredentials()
        || Adapters.parameter(client, request, DEFAULT_HEADERS) != null) {
      return true;
    }
    if (given == null) {
      return false;
    }

    return !Pipeline.isEmpty(given.getAttribute(COOKIES))
        || !Pipeline.isEmpty(given.getAttribute(CREDENTIALS))
        || given.getAttribute("http.user-token") != null
        || given.getAttribute("http.auth.auth-cache") != null
        || holdsCredentials(given.getAttribute("http.auth.target-scope"))
        || holdsCredentials(given.getAttribute("http.auth.proxy-scope"));
  }

  private static boolean holdsCredentials(@Nullable Object state) {
    return state instanceof AuthState && ((AuthState) state).getCredentials() != null;
  }

  @Override
  protected @Nullable Object networkRoute() {
    try {
      return Routes.of(
          client,
          line,
          config(),
          given,
          Fields.read(host, "address"),
          Adapters.parameter(client, request, "http.route.default-proxy"),
          Adapters.parameter(client, request, "http.route.local-address"),
          Adapters.parameter(client, request, "http.route.forced-route"),
          Adapters.parameter(client, request, "http.virtual-host"));
    } catch (ReflectiveOperationException unreadable) {
      return null;
    }
  }

  @Override
  protected Object identity() {
    return client;
  }

  @Override
  protected boolean isCancelled() {
    return request instanceof HttpUriRequest && ((HttpUriRequest) request).isAborted();
  }

  @Override
  protected @Nullable Object[] prepare(CallView call) {
    if (context != null) {
      context.removeAttribute("http.protocol.redirect-locations"); // Or a redirect looks circular.
    }
    context = given != null ? given : new BasicHttpContext();
    earlierResponse = context.getAttribute(RESPONSE);
    return new @Nullable Object[] {call.arguments()[0], request, context};
  }

  @Override
  public void keepDuringWait(Object result) {
    HttpResponse response = (HttpResponse) result;
    HttpEntity entity = response.getEntity();
    if (entity != null && !(entity instanceof Responses.Replaced)) {
      KeptBody kept = keep(entity::getContent, () -> Responses.dropConnection(entity));
      response.setEntity(new Responses.Replaced(entity, kept::open));
    }
  }

  @Override
  public void discard(Object result) {
    Responses.dropConnection(((HttpResponse) result).getEntity());
  }

  @Override
  protected CompletableFuture<?> respond(PlainResponse response) {
    return CompletableFuture.completedFuture(
        Responses.make(response, site.methodType().returnType()));
  }

  @Override
  protected @Nullable CompletableFuture<?> sendTo(
      URI uri, Map<String, List<String>> headers, boolean forwardCredentials, Rule rule)
      throws IOException, ReflectiveOperationException {
    if (!forwardCredentials
        && (pipeline().mayAddCredentialsAnywhere()
            || Adapters.parameter(client, request, DEFAULT_HEADERS) != null)) {
      return null;
    }
    HttpContext own = new BasicHttpContext();
    own.setAttribute(COOKIES, forwardCredentials ? attribute(COOKIES) : new BasicCookieStore());
    own.setAttribute(
        CREDENTIALS, forwardCredentials ? attribute(CREDENTIALS) : new BasicCredentialsProvider());
    own.setAttribute(CONFIG, config());
    HttpRequest elsewhere = new BasicHttpRequest(line.method, uri.toASCIIString());
    if (entity() != null) {
      BasicHttpEntityEnclosingRequest enclosing =
          new BasicHttpEntityEnclosingRequest(elsewhere.getRequestLine());
      enclosing.setEntity(entity());
      elsewhere = enclosing;
    }
    elsewhere.setParams(request.getParams());
    HeaderMaps.removeFraming(headers);
    HeaderMaps.forEach(headers, elsewhere::addHeader);
    HttpResponse response =
        client.execute(new HttpHost(uri.getHost(), uri.getPort(), uri.getScheme()), elsewhere, own);
    if (!response.containsHeader(FALLBACK_HEADER)) {
      response.addHeader(FALLBACK_HEADER, "alternate");
    }
    return CompletableFuture.completedFuture(response);
  }

  private Pipeline pipeline() {
    if (client instanceof AbstractHttpClient) {
      ((AbstractHttpClient) client).getRequestInterceptorCount(); // It makes them on first use.
    }
    return new Pipeline(client);
  }

  private @Nullable Object attribute(String name) {
    return given == null ? null : given.getAttribute(name);
  }

  @Override
  protected boolean hasOwnTransport() {
    try {
      return holdOwnTransport(client, config(), request.getParams());
    } catch (ReflectiveOperationException unreadable) {
      return true;
    }
  }

  /** The request's timeouts and proxy. Before 4.3 they are among its parameters. */
  private @Nullable Object config() throws ReflectiveOperationException {
    try {
      Object own = request.getClass().getMethod("getConfig").invoke(request);
      return own != null ? own : attribute(CONFIG);
    } catch (NoSuchMethodException notConfigurable) {
      return attribute(CONFIG);
    }
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    HttpResponse response = (HttpResponse) call.result();
    if (response == null) {
      return null;
    }
    HttpEntity entity = response.getEntity();
    Function<InputStream, InputStream> watch =
        bodyWatch(
            call,
            status(response, null),
            () -> headersOf(response),
            entity == null ? 0 : entity.getContentLength(),
            true);
    if (watch != null && entity != null) {
      UnaryOperator<Object> watched =
          own ->
              new Responses.Replaced(
                  (HttpEntity) own, () -> watch.apply(((HttpEntity) own).getContent()));
      if (!Pipeline.rewrap(entity, watched)) {
        response.setEntity((HttpEntity) watched.apply(entity));
      }
    }
    return null;
  }
}
