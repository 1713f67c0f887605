package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.clients.frameworks.RepeatableBodies;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.BodyParts;
import dev.resilience.agent.protocols.http.ClientSettings;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.IncomingBodies;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TlsSettings;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import javax.net.SocketFactory;
import okhttp3.Authenticator;
import okhttp3.CookieJar;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.BufferedSink;
import okio.BufferedSource;
import okio.ForwardingSource;
import okio.Okio;
import okio.Timeout;
import org.jspecify.annotations.Nullable;

/** One request through OkHttp, as the application's interceptors have left it. */
final class OkHttpRequest extends TypedRequest<Response> {
  private static final BodyParts PARTS = new BodyParts(OkHttpRequest::startsOver, "okhttp3.");

  /** The chain, the client and its builder all have fields of these names. */
  private static final String[] SETTINGS = {
    "authenticator",
    "certificatePinner",
    "cookieJar",
    "dns",
    "hostnameVerifier",
    "proxy",
    "proxyAuthenticator",
    "proxySelector",
    "socketFactory",
    "sslSocketFactoryOrNull"
  };

  private final OkHttpClient client;
  private final Interceptor.Chain chain;
  private final Request request;

  OkHttpRequest(Site site, OkHttpClient client, Interceptor.Chain chain) {
    super(site, lineOf(chain.request().method(), chain.request().url()), client);
    this.client = client;
    this.chain = chain;
    this.request = chain.request();
  }

  private static RequestLine lineOf(String method, HttpUrl url) {
    return new RequestLine(
        method, url.scheme(), url.host(), url.port(), url.encodedPath(), url.encodedQuery());
  }

  @Override
  protected HeaderMap headers() {
    MediaType type = request.body() == null ? null : request.body().contentType();
    HeaderMap headers = mapOf(request.headers());
    return type == null ? headers : headers.with("Content-Type", type.toString());
  }

  private static HeaderMap mapOf(Headers headers) {
    return HeaderMap.of(headers.size(), headers::name, headers::value);
  }

  /** The client itself would refuse a header that it has received, if it is not ASCII. */
  private static Headers headersOf(HeaderMap map) {
    Headers.Builder headers = new Headers.Builder();
    map.forEachValue((name, value) -> headers.add(name, value.replaceAll("[^\\t -~]", "?")));
    return headers.build();
  }

  @Override
  protected OutgoingBody body() {
    return OutgoingBody.of(request.body(), PARTS, OkHttpRequest::write);
  }

  private static void write(RequestBody body, OutputStream out) throws IOException {
    try (BufferedSink sink = Okio.buffer(Okio.sink(out))) {
      body.writeTo(sink);
    }
  }

  /** A body that is not the client's own claims to start over, whatever it reads from. */
  private static boolean startsOver(Object part) {
    boolean isKnown =
        part.getClass().getName().startsWith("okhttp3.") || RepeatableBodies.include(part);
    return !(part instanceof RequestBody)
        || (isKnown && !Objects.equals(Fields.get(part, "isOneShot"), true));
  }

  /**
   * Returns the client, or from version 5.4 a copy with what an interceptor has set for this call.
   */
  private OkHttpClient settings() {
    if (Fields.find(chain, "cookieJar") == null
        || ClientSettings.areEqual(chain, client, SETTINGS)) {
      return client;
    }
    OkHttpClient.Builder builder = client.newBuilder();
    ClientSettings.copy(chain, builder, SETTINGS);
    // These two change only together with the TLS socket factory.
    ClientSettings.copy(chain, builder, "x509TrustManagerOrNull", "certificateChainCleaner");
    return builder.build();
  }

  @Override
  protected boolean mayAddCredentials() {
    OkHttpClient settings = settings();
    return !settings.cookieJar().equals(CookieJar.NO_COOKIES)
        || !settings.authenticator().equals(Authenticator.NONE)
        || !client.networkInterceptors().isEmpty();
  }

  @Override
  protected @Nullable Object networkRoute() {
    if (!settings().equals(client)
        || !client.proxyAuthenticator().equals(Authenticator.NONE)
        || !client.socketFactory().equals(SocketFactory.getDefault())
        || (request.isHttps() && !TlsSettings.showOneIdentity(client.sslSocketFactory()))) {
      return null;
    }
    return client.proxy() != null ? "" : Proxies.chosenBy(client.proxySelector(), line);
  }

  @Override
  protected boolean hasOwnTransport() {
    return ClientSettings.areOwn(line, settings());
  }

  @Override
  protected boolean triesEachAddress() {
    Object ofCall = Fields.read(chain, "retryOnConnectionFailure");
    return ofCall != null ? (Boolean) ofCall : client.retryOnConnectionFailure();
  }

  @Override
  protected boolean staysInClient() {
    return request.cacheControl().onlyIfCached();
  }

  /** A {@code callTimeout} only cancels the call, so its deadline tells it from a cancel. */
  @Override
  protected @Nullable Throwable ownTimeout(Throwable thrown) {
    Object deadline =
        isCancelled() ? Fields.read(Fields.get(chain.call(), "timeout"), "timeoutAt") : null;
    return deadline instanceof Long
            && (Long) deadline != 0
            && System.nanoTime() - (Long) deadline >= 0
        ? IoFailures.withCause(new InterruptedIOException("timeout"), thrown)
        : null;
  }

  @Override
  protected boolean isCancelled() {
    return chain.call().isCanceled();
  }

  @Override
  protected ResponseHead head(Response response) {
    boolean isCached = response.cacheResponse() != null && response.networkResponse() == null;
    return new ResponseHead(response.code(), () -> mapOf(response.headers()), isCached);
  }

  @Override
  protected Response withHeader(Response response, String name, String value) {
    return response.newBuilder().header(name, value).build();
  }

  @Override
  protected CompletableFuture<Response> respond(PlainResponse plain) {
    String type = plain.headers().first("Content-Type");
    return CompletableFuture.completedFuture(
        new Response.Builder()
            .request(request)
            .protocol(Protocol.HTTP_1_1)
            .code(plain.status)
            .message("")
            .headers(headersOf(plain.headers()))
            .body(ResponseBody.create(type == null ? null : MediaType.parse(type), plain.body()))
            .sentRequestAtMillis(System.currentTimeMillis())
            .receivedResponseAtMillis(System.currentTimeMillis())
            .build());
  }

  @Override
  protected @Nullable CompletableFuture<Response> sendTo(Alternate to) throws IOException {
    if (!to.forwardCredentials && !client.networkInterceptors().isEmpty()) {
      return null;
    }
    OkHttpClient.Builder sender = settings().newBuilder();
    sender.interceptors().clear(); // They have had their turn.
    if (!to.forwardCredentials) {
      sender.cookieJar(CookieJar.NO_COOKIES).authenticator(Authenticator.NONE);
    }
    Request.Builder elsewhere = request.newBuilder().url(to.uri.toString());
    elsewhere.headers(headersOf(to.headers));
    return CompletableFuture.completedFuture(sender.build().newCall(elsewhere.build()).execute());
  }

  @Override
  protected void keep(Response response) {
    ResponseBody body = Objects.requireNonNull(response.body());
    body.source().timeout().deadline(IncomingBodies.KEEP_NANOS, TimeUnit.NANOSECONDS);
    bodies.keep(response, body::byteStream, () -> {});
    body.close();
  }

  @Override
  protected void discard(Response response) {
    response.close();
  }

  @Override
  protected @Nullable CompletableFuture<?> deliver(CallView call, Response response) {
    ResponseBody body = Objects.requireNonNull(response.body());
    UnaryOperator<InputStream> wrap = bodies.wrapperOf(call, response, body.contentLength());
    if (wrap == null) {
      return null;
    }
    BufferedSource source = readThrough(wrap.apply(body.byteStream()), body.source().timeout());
    ResponseBody wrapped = ResponseBody.create(body.contentType(), body.contentLength(), source);
    return CompletableFuture.completedFuture(response.newBuilder().body(wrapped).build());
  }

  private static BufferedSource readThrough(InputStream content, Timeout own) {
    return Okio.buffer(
        new ForwardingSource(Okio.source(content)) {
          @Override
          public Timeout timeout() {
            return own;
          }

          @Override
          public void close() throws IOException {
            if (!own.hasDeadline()) {
              own.deadline(100, TimeUnit.MILLISECONDS); // The client waits as long for the rest.
            }
            super.close();
          }
        });
  }
}
