package dev.resilience.agent.clients.apache.v5;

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
import dev.resilience.agent.weave.Site;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.cookie.BasicCookieStore;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpMessage;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.net.NamedEndpoint;
import org.jspecify.annotations.Nullable;

/**
 * What the classic and the async client share: the request's head and its context.
 *
 * @param <R> the result of an attempt
 */
abstract class Apache5Request<R> extends TypedRequest<R> {
  private final @Nullable HttpHost host;
  private final HttpRequest head;
  private final @Nullable EntityDetails entity;
  private final @Nullable HttpContext given;

  /** The running attempt's context, and the response that it held before the attempt. */
  private volatile @Nullable HttpClientContext context;

  private volatile @Nullable HttpResponse earlierResponse;

  /** The request has to {@link #namesHost name a host}. */
  Apache5Request(
      Site site,
      Object client,
      @Nullable HttpHost host,
      HttpRequest head,
      @Nullable EntityDetails entity,
      @Nullable HttpContext given) {
    super(site, lineOf(host, head), client);
    this.host = host;
    this.head = head;
    this.entity = entity;
    this.given = given;
  }

  /** A request that names no host is left to the client, which refuses it. */
  static boolean namesHost(@Nullable Object host, @Nullable HttpRequest head) {
    return head != null
        && (host != null || (head.getAuthority() != null && head.getScheme() != null));
  }

  private static RequestLine lineOf(@Nullable HttpHost host, HttpRequest head) {
    NamedEndpoint server = host != null ? host : head.getAuthority();
    String scheme = host != null ? host.getSchemeName() : head.getScheme();
    return RequestTarget.lineOf(
        head.getMethod(), scheme, server.getHostName(), server.getPort(), head.getPath());
  }

  @Override
  protected final HeaderMap headers() {
    return entity == null
        ? mapOf(head)
        : mapOf(head)
            .orImplied("Content-Type", entity.getContentType())
            .orImplied("Content-Encoding", entity.getContentEncoding());
  }

  static HeaderMap mapOf(HttpMessage message) {
    return HeaderMap.of(message.getHeaders(), Header::getName, Header::getValue);
  }

  @Override
  protected final ResponseHead head(R result) {
    HttpResponse response = (HttpResponse) Reply.headOf(result);
    HttpContext used = context != null ? context : given;
    boolean isCached =
        used != null
            && Pipeline.isCachesAnswer(
                used, used.getAttribute(Pipeline.CACHE_STATUS), response.getCode());
    return new ResponseHead(response.getCode(), () -> mapOf(response), isCached);
  }

  @Override
  protected final R withHeader(R result, String name, String value) {
    ((HttpResponse) Reply.headOf(result)).addHeader(name, value);
    return result;
  }

  @Override
  protected final boolean staysInClient() {
    return head.containsHeader("Cache-Control")
        && asksOnlyCache()
        && new Pipeline(identity).hasCache();
  }

  /** Gives a new response the version and the headers that callers count on. */
  static <T extends HttpResponse> T filled(T response, PlainResponse plain) {
    response.setVersion(HttpVersion.HTTP_1_1);
    plain.headers().forEachValue(response::addHeader);
    return response;
  }

  /** Returns an empty context if the caller gave none. */
  private HttpClientContext callersContext() {
    return given == null ? HttpClientContext.create() : HttpClientContext.adapt(given);
  }

  /** Returns the context for the next attempt. */
  final HttpClientContext nextContext() {
    HttpClientContext next = callersContext();
    next.removeAttribute(Pipeline.CACHE_STATUS);
    earlierResponse = next.getResponse();
    context = next;
    return next;
  }

  /** A response in the context is a redirect or a challenge, so the request did arrive. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  protected boolean neverLeft(Throwable thrown) {
    HttpClientContext used = context;
    return super.neverLeft(thrown)
        && (used != null ? used : callersContext()).getResponse() == earlierResponse;
  }

  @Override
  protected boolean mayAddCredentials() {
    HttpClientContext own = callersContext();
    return new Pipeline(identity).mayAddCredentials()
        || !Pipeline.isEmpty(own.getCookieStore())
        || !Pipeline.isEmpty(own.getCredentialsProvider())
        || own.getAuthCache() != null
        || own.getUserToken() != null
        || own.getAuthExchanges().values().stream()
            .anyMatch(exchange -> exchange.getAuthScheme() != null);
  }

  @Override
  protected final @Nullable Object networkRoute() {
    Object address = host == null ? null : host.getAddress();
    return NetworkRoutes.of(identity, line, config(), given, head.getAuthority(), address);
  }

  @Override
  protected final boolean hasOwnTransport() {
    return ClientSettings.areOwn(line, identity, config());
  }

  /** Fills in the alternate's headers and returns its context, or null if it is not to be sent. */
  final @Nullable HttpClientContext readdress(HttpRequest elsewhere, Alternate to) {
    boolean forwards = to.forwardCredentials;
    if (!forwards && new Pipeline(identity).mayAddCredentialsAnywhere()) {
      return null;
    }
    to.headers.withoutFraming().forEachValue(elsewhere::addHeader);
    HttpClientContext own = HttpClientContext.create();
    HttpClientContext callers = callersContext();
    own.setCookieStore(forwards ? callers.getCookieStore() : new BasicCookieStore());
    own.setCredentialsProvider(
        forwards ? callers.getCredentialsProvider() : new BasicCredentialsProvider());
    own.setRequestConfig(config());
    return own;
  }

  /** Returns the timeouts and the proxy that are set for this one request. */
  private @Nullable RequestConfig config() {
    RequestConfig config = head instanceof Configurable ? ((Configurable) head).getConfig() : null;
    if (config != null || given == null) {
      return config;
    }
    RequestConfig callers = HttpClientContext.adapt(given).getRequestConfig();
    return RequestConfig.DEFAULT.equals(callers) ? null : callers;
  }
}
