package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.apache.NetworkRoutes;
import dev.resilience.agent.clients.apache.Pipeline;
import dev.resilience.agent.clients.apache.Reply;
import dev.resilience.agent.clients.apache.RequestTarget;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.ClientSettings;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Authority;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.http.HttpEntity;
import org.apache.http.HttpEntityEnclosingRequest;
import org.apache.http.HttpHost;
import org.apache.http.HttpMessage;
import org.apache.http.HttpRequest;
import org.apache.http.HttpResponse;
import org.apache.http.HttpVersion;
import org.apache.http.auth.AuthState;
import org.apache.http.client.methods.HttpUriRequest;
import org.apache.http.entity.ByteArrayEntity;
import org.apache.http.impl.client.AbstractHttpClient;
import org.apache.http.impl.client.BasicCookieStore;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.message.BasicHttpEntityEnclosingRequest;
import org.apache.http.message.BasicHttpRequest;
import org.apache.http.message.BasicHttpResponse;
import org.apache.http.protocol.BasicHttpContext;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * What the classic and the async client share: the request's head and its context.
 *
 * @param <R> the result of an attempt
 */
@SuppressWarnings("deprecation") // Old applications configure through parameters.
abstract class Apache4Request<R> extends TypedRequest<R> {
  private static final String COOKIES = "http.cookie-store";
  private static final String CREDENTIALS = "http.auth.credentials-provider";
  static final String RESPONSE = "http.response";
  private static final String CONFIG = "http.request-config";
  private static final String DEFAULT_HEADERS = "http.default-headers";

  final HttpHost host;
  final HttpRequest request;
  final @Nullable HttpEntity entity;
  private final @Nullable HttpContext given;

  /** The running attempt's context is null until an attempt has begun. */
  volatile @Nullable HttpContext context;

  /** The response that the context held before the attempt. */
  private volatile @Nullable Object earlierResponse;

  Apache4Request(
      Site site, Object client, HttpHost host, HttpRequest request, @Nullable HttpContext given) {
    super(site, lineOf(host, request.getRequestLine()), client);
    this.host = host;
    this.request = request;
    this.given = given;
    entity =
        request instanceof HttpEntityEnclosingRequest
            ? ((HttpEntityEnclosingRequest) request).getEntity()
            : null;
  }

  private static RequestLine lineOf(HttpHost host, org.apache.http.RequestLine own) {
    return RequestTarget.lineOf(
        own.getMethod(), host.getSchemeName(), host.getHostName(), host.getPort(), own.getUri());
  }

  /**
   * Returns the request's parameter, or else the client's. The newer clients throw when asked for
   * theirs.
   */
  static @Nullable Object parameter(Object client, HttpRequest request, String name) {
    Object own = request.getParams().getParameter(name);
    return own == null && client instanceof AbstractHttpClient
        ? ((AbstractHttpClient) client).getParams().getParameter(name)
        : own;
  }

  private @Nullable Object attribute(String name) {
    return given == null ? null : given.getAttribute(name);
  }

  /** Reads what the client has noted during the latest send, with or without a rule. */
  private @Nullable Object noted(String name) {
    return context != null ? context.getAttribute(name) : attribute(name);
  }

  @Override
  protected HeaderMap headers() {
    HeaderMap headers = mapOf(request);
    if (entity != null) {
      Stream.of(entity.getContentType(), entity.getContentEncoding())
          .filter(Objects::nonNull)
          .forEach(implied -> headers.orImplied(implied.getName(), implied.getValue()));
    }
    return headers;
  }

  /** A method reference would name NameValuePair, which Header extends only in later versions. */
  private static HeaderMap mapOf(HttpMessage message) {
    return HeaderMap.of(message.getAllHeaders(), each -> each.getName(), each -> each.getValue());
  }

  /** A response in the context is a redirect or a challenge, so the request did arrive. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  protected boolean neverLeft(Throwable thrown) {
    return super.neverLeft(thrown) && noted(RESPONSE) == earlierResponse;
  }

  @Override
  protected boolean mayAddCredentials() {
    return RequestTarget.namesUser(request.getRequestLine().getUri())
        || pipeline().mayAddCredentials()
        || parameter(identity, request, DEFAULT_HEADERS) != null
        || !Pipeline.isEmpty(attribute(COOKIES))
        || !Pipeline.isEmpty(attribute(CREDENTIALS))
        || attribute("http.user-token") != null
        || attribute("http.auth.auth-cache") != null
        || holdsCredentials(attribute("http.auth.target-scope"))
        || holdsCredentials(attribute("http.auth.proxy-scope"));
  }

  private static boolean holdsCredentials(@Nullable Object state) {
    return state instanceof AuthState && ((AuthState) state).getCredentials() != null;
  }

  private Pipeline pipeline() {
    if (identity instanceof AbstractHttpClient) {
      // This client makes its interceptors when it is first asked for them.
      ((AbstractHttpClient) identity).getRequestInterceptorCount();
    }
    return new Pipeline(identity);
  }

  @Override
  protected @Nullable Object networkRoute() {
    // The async client keeps its route planner there.
    Object planning = Fields.read(identity, "exec");
    return NetworkRoutes.of(
        planning != null ? planning : identity,
        line,
        config(),
        given,
        Fields.read(host, "address"),
        parameter(identity, request, "http.route.default-proxy"),
        parameter(identity, request, "http.route.local-address"),
        parameter(identity, request, "http.route.forced-route"),
        parameter(identity, request, "http.virtual-host"));
  }

  @Override
  protected boolean hasOwnTransport() {
    return ClientSettings.areOwn(line, identity, config(), request.getParams());
  }

  /** Returns the request's timeouts and proxy. Before 4.3 they are among its parameters. */
  private @Nullable Object config() {
    Object own = Fields.get(request, "getConfig");
    return own != null ? own : attribute(CONFIG);
  }

  @Override
  protected boolean isCancelled() {
    return request instanceof HttpUriRequest && ((HttpUriRequest) request).isAborted();
  }

  @Override
  protected boolean staysInClient() {
    return request.containsHeader("Cache-Control") && asksOnlyCache() && pipeline().hasCache();
  }

  /** Returns the context for the next attempt. */
  final HttpContext nextContext() {
    if (context != null) {
      context.removeAttribute("http.protocol.redirect-locations"); // Or a redirect looks circular.
    }
    HttpContext next = given != null ? given : new BasicHttpContext();
    next.removeAttribute(Pipeline.CACHE_STATUS);
    earlierResponse = next.getAttribute(RESPONSE);
    context = next;
    return next;
  }

  @Override
  protected final ResponseHead head(R result) {
    HttpResponse response = (HttpResponse) Reply.headOf(result);
    int status = response.getStatusLine().getStatusCode();
    boolean isCached = Pipeline.isCachesAnswer(null, noted(Pipeline.CACHE_STATUS), status);
    return new ResponseHead(status, () -> mapOf(response), isCached);
  }

  @Override
  protected final R withHeader(R result, String name, String value) {
    ((HttpResponse) Reply.headOf(result)).addHeader(name, value);
    return result;
  }

  static HttpResponse responseOf(PlainResponse plain) {
    HttpResponse response = new BasicHttpResponse(HttpVersion.HTTP_1_1, plain.status, "");
    plain.headers().forEachValue(response::addHeader);
    ByteArrayEntity body = new ByteArrayEntity(plain.body());
    body.setContentType(response.getFirstHeader("Content-Type"));
    body.setContentEncoding(response.getFirstHeader("Content-Encoding"));
    response.setEntity(body);
    return response;
  }

  /** Returns the context of the request to an alternate, or null if that is not to be sent. */
  final @Nullable HttpContext contextFor(Alternate to) {
    boolean forwards = to.forwardCredentials;
    if (!forwards
        && (pipeline().mayAddCredentialsAnywhere()
            || parameter(identity, request, DEFAULT_HEADERS) != null)) {
      return null;
    }
    HttpContext own = new BasicHttpContext();
    own.setAttribute(COOKIES, forwards ? attribute(COOKIES) : new BasicCookieStore());
    own.setAttribute(
        CREDENTIALS, forwards ? attribute(CREDENTIALS) : new BasicCredentialsProvider());
    own.setAttribute(CONFIG, config());
    return own;
  }

  final HttpRequest requestFor(Alternate to) {
    HttpRequest elsewhere = new BasicHttpRequest(line.method, to.uri.toASCIIString());
    if (entity != null) {
      elsewhere = new BasicHttpEntityEnclosingRequest(elsewhere.getRequestLine());
      ((HttpEntityEnclosingRequest) elsewhere).setEntity(entity);
    }
    elsewhere.setParams(request.getParams());
    to.headers.withoutFraming().forEachValue(elsewhere::addHeader);
    return elsewhere;
  }

  static HttpHost hostOf(Alternate to) {
    Authority server = Authority.of(to.uri);
    return new HttpHost(server.host, server.port, to.uri.getScheme());
  }
}
