package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.apache.Pipeline;
import dev.resilience.agent.clients.apache.RequestTarget;
import dev.resilience.agent.clients.apache.Routes;
import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.weave.Site;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.cookie.BasicCookieStore;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpMessage;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** What the classic and the async client share: the request's head and its context. */
abstract class Apache5Request extends ResendingRequest {
  final Object client;

  private final @Nullable HttpHost host;
  private final HttpRequest head;
  private final @Nullable HttpContext given;

  /** The running attempt's, and the response that it held before. */
  private volatile @Nullable HttpClientContext context;

  private volatile @Nullable HttpResponse earlierResponse;

  Apache5Request(
      Site site,
      RequestLine line,
      Object client,
      @Nullable HttpHost host,
      HttpRequest head,
      @Nullable HttpContext given) {
    super(site, line);
    this.client = client;
    this.host = host;
    this.head = head;
    this.given = given;
  }

  /** Null if the request names no host, for which the client has its own words. */
  static @Nullable RequestLine lineOf(@Nullable HttpHost host, HttpRequest head) {
    String path = new RequestTarget(head.getPath()).path;
    if (host != null) {
      return new RequestLine(
          head.getMethod(), host.getSchemeName(), host.getHostName(), host.getPort(), path);
    }
    return head.getAuthority() == null || head.getScheme() == null
        ? null
        : new RequestLine(
            head.getMethod(),
            head.getScheme(),
            head.getAuthority().getHostName(),
            head.getAuthority().getPort(),
            path);
  }

  /** The type of the body, if it has one. The client adds it as a header. */
  abstract @Nullable String contentType();

  /** Its encoding, likewise. */
  abstract @Nullable String contentEncoding();

  /** The head of a result. */
  abstract HttpResponse headOf(Object result);

  @Override
  protected final URI uri() {
    return line.uri(new RequestTarget(head.getPath()).query);
  }

  @Override
  protected final Map<String, List<String>> requestHeaders() {
    Map<String, List<String>> headers = headersOf(head);
    if (contentType() != null && !headers.containsKey("Content-Type")) {
      HeaderMaps.add(headers, "Content-Type", contentType());
    }
    if (contentEncoding() != null && !headers.containsKey("Content-Encoding")) {
      HeaderMaps.add(headers, "Content-Encoding", contentEncoding());
    }
    return headers;
  }

  static Map<String, List<String>> headersOf(HttpMessage message) {
    Map<String, List<String>> headers = HeaderMaps.create();
    for (Header header : message.getHeaders()) {
      HeaderMaps.add(headers, header.getName(), header.getValue());
    }
    return headers;
  }

  static @Nullable String header(HttpMessage message, String name) {
    Header header = message.getFirstHeader(name);
    return header == null ? null : header.getValue();
  }

  @Override
  protected final int status(@Nullable Object result, @Nullable Throwable thrown) {
    return result == null ? -1 : headOf(result).getCode();
  }

  @Override
  protected final @Nullable String responseHeader(@Nullable Object result, String name) {
    return result == null ? null : header(headOf(result), name);
  }

  /** An empty one if the caller gave none. */
  private HttpClientContext callersContext() {
    return given == null ? HttpClientContext.create() : HttpClientContext.adapt(given);
  }

  /** The context for the next attempt. */
  final HttpClientContext nextContext() {
    HttpClientContext next = callersContext();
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
    return new Pipeline(client).mayAddCredentials()
        || !Pipeline.isEmpty(own.getCookieStore())
        || !Pipeline.isEmpty(own.getCredentialsProvider())
        || own.getAuthCache() != null
        || own.getUserToken() != null
        || own.getAuthExchanges().values().stream()
            .anyMatch(exchange -> exchange.getAuthScheme() != null);
  }

  @Override
  protected final @Nullable Object networkRoute() {
    return Routes.of(
        client,
        line,
        config(),
        given,
        head.getAuthority(),
        host == null ? null : host.getAddress());
  }

  @Override
  protected final Object identity() {
    return client;
  }

  /** Fills in the alternate's headers, and gives its context. Null if it is not to be sent. */
  final @Nullable HttpClientContext readdress(
      HttpRequest elsewhere, Map<String, List<String>> headers, boolean forwardCredentials) {
    if (!forwardCredentials && new Pipeline(client).mayAddCredentialsAnywhere()) {
      return null;
    }
    HeaderMaps.removeFraming(headers);
    HeaderMaps.forEach(headers, elsewhere::addHeader);
    HttpClientContext own = HttpClientContext.create();
    HttpClientContext callers = callersContext();
    own.setCookieStore(forwardCredentials ? callers.getCookieStore() : new BasicCookieStore());
    own.setCredentialsProvider(
        forwardCredentials ? callers.getCredentialsProvider() : new BasicCredentialsProvider());
    own.setRequestConfig(config());
    return own;
  }

  /** The timeouts and proxy that are set for this one request. */
  private @Nullable RequestConfig config() {
    RequestConfig config = head instanceof Configurable ? ((Configurable) head).getConfig() : null;
    if (config != null || given == null) {
      return config;
    }
    RequestConfig callers = HttpClientContext.adapt(given).getRequestConfig();
    return RequestConfig.DEFAULT.equals(callers) ? null : callers;
  }

  @Override
  protected final boolean hasOwnTransport() {
    return holdOwnTransport(client, config());
  }

  static void markAsAlternate(HttpResponse response) {
    if (!response.containsHeader(FALLBACK_HEADER)) {
      response.addHeader(FALLBACK_HEADER, "alternate");
    }
  }
}
