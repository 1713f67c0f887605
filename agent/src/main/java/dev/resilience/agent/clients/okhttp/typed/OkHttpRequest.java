package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.protocols.http.BoundedBytes;
import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.KeptBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.protocols.http.TlsSettings;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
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
import okio.Okio;
import org.jspecify.annotations.Nullable;

/** One request through OkHttp, as the application's interceptors have left it. */
final class OkHttpRequest extends ResendingRequest {
  /** Whether the request has been handed to a connection since the client last decided to go on. */
  boolean isOnWire;

  /** HTTP/2 is stopped by an interrupt, which resets only its stream. */
  volatile boolean sharesSocket;

  private final OkHttpClient client;
  private final Interceptor.Chain chain;
  private final Request request;
  private final @Nullable String enqueuedBy;

  /** A failed response, and its copy that holds no connection. */
  private @Nullable Response released;

  private @Nullable Response kept;

  OkHttpRequest(
      Site site, OkHttpClient client, Interceptor.Chain chain, @Nullable String enqueuedBy) {
    super(site, lineOf(chain.request()));
    this.client = client;
    this.chain = chain;
    this.enqueuedBy = enqueuedBy;
    this.request = chain.request();
  }

  private static RequestLine lineOf(Request request) {
    HttpUrl url = request.url();
    return new RequestLine(
        request.method(), url.scheme(), url.host(), url.port(), url.encodedPath());
  }

  @Override
  protected @Nullable String callerName() {
    return enqueuedBy;
  }

  @Override
  protected URI uri() {
    return line.uri(request.url().encodedQuery());
  }

  @Override
  protected Map<String, List<String>> requestHeaders() {
    Map<String, List<String>> headers = byName(request.headers());
    RequestBody body = request.body();
    if (body != null && body.contentType() != null) {
      headers.put("Content-Type", Collections.singletonList(String.valueOf(body.contentType())));
    }
    return headers;
  }

  private static Map<String, List<String>> byName(Headers headers) {
    Map<String, List<String>> all = HeaderMaps.create();
    for (int i = 0; i < headers.size(); i++) {
      HeaderMaps.add(all, headers.name(i), headers.value(i));
    }
    return all;
  }

  /** The client itself would refuse a header that it has received, if it is not ASCII. */
  private static Headers toHeaders(Map<String, List<String>> headers) {
    Headers.Builder all = new Headers.Builder();
    HeaderMaps.forEach(headers, (name, value) -> all.add(name, value.replaceAll("[^\\t -~]", "?")));
    return all.build();
  }

  @Override
  protected boolean isBodyReplayable() {
    return Bodies.isReplayable(request.body());
  }

  @Override
  protected byte @Nullable [] requestBody(int limit) throws IOException {
    RequestBody body = request.body();
    return body == null
        ? new byte[0]
        : BoundedBytes.of(
            out -> {
              try (BufferedSink sink = Okio.buffer(Okio.sink(out))) {
                body.writeTo(sink);
              }
            },
            limit);
  }

  @Override
  protected int status(@Nullable Object result, @Nullable Throwable thrown) {
    return result == null ? -1 : ((Response) result).code();
  }

  @Override
  protected @Nullable String responseHeader(@Nullable Object result, String name) {
    return result == null ? null : ((Response) result).header(name);
  }

  @Override
  protected boolean mayAddCredentials() {
    return !client.cookieJar().equals(CookieJar.NO_COOKIES)
        || !client.authenticator().equals(Authenticator.NONE)
        || !client.networkInterceptors().isEmpty();
  }

  boolean triesNextAddress() {
    return client.retryOnConnectionFailure();
  }

  @Override
  protected boolean hasBody() {
    return request.body() != null;
  }

  @Override
  protected @Nullable Object networkRoute() {
    boolean choosesForEachCall =
        !client.proxyAuthenticator().equals(Authenticator.NONE)
            || !client.socketFactory().equals(SocketFactory.getDefault())
            || (request.isHttps() && !TlsSettings.showOneIdentity(client.sslSocketFactory()));
    if (choosesForEachCall) {
      return null;
    }
    return client.proxy() != null ? "" : Proxies.chosenBy(client.proxySelector(), line);
  }

  @Override
  protected Object identity() {
    return client;
  }

  @Override
  protected boolean isCancelled() {
    return chain.call().isCanceled();
  }

  @Override
  public StoppedBy stoppedBy() {
    return sharesSocket ? StoppedBy.INTERRUPT : StoppedBy.SOCKET_OR_INTERRUPT;
  }

  @Override
  protected @Nullable Object @Nullable [] prepare(CallView call) {
    isOnWire = false;
    sharesSocket = false;
    return null;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void keepDuringWait(Object result) {
    Response response = (Response) result;
    ResponseBody body = response.body();
    if (body != null && response != released) {
      body.source().timeout().deadline(KeptBody.PATIENCE_NANOS, TimeUnit.NANOSECONDS);
      KeptBody read = keep(body::byteStream, () -> {});
      body.close();
      released = response;
      kept =
          response
              .newBuilder()
              .body(
                  ResponseBody.create(
                      body.contentType(),
                      body.contentLength(),
                      Okio.buffer(Okio.source(read.open()))))
              .build();
    }
  }

  @Override
  public void discard(Object result) {
    ((Response) result).close();
  }

  @Override
  protected CompletableFuture<?> respond(PlainResponse plain) {
    Headers headers = toHeaders(plain.headers);
    String type = headers.get("Content-Type");
    long now = System.currentTimeMillis();
    return CompletableFuture.completedFuture(
        new Response.Builder()
            .request(request)
            .protocol(Protocol.HTTP_1_1)
            .code(plain.status)
            .message("")
            .headers(headers)
            .body(ResponseBody.create(type == null ? null : MediaType.parse(type), plain.body()))
            .sentRequestAtMillis(now)
            .receivedResponseAtMillis(now)
            .build());
  }

  @Override
  protected @Nullable CompletableFuture<?> sendTo(
      URI uri, Map<String, List<String>> headers, boolean forwardCredentials, Rule rule)
      throws IOException {
    OkHttpClient.Builder sender = client.newBuilder();
    sender.interceptors().clear(); // They have had their turn.
    if (!forwardCredentials) {
      if (!client.networkInterceptors().isEmpty()) {
        return null;
      }
      sender.cookieJar(CookieJar.NO_COOKIES).authenticator(Authenticator.NONE);
    }
    Response response =
        sender
            .build()
            .newCall(request.newBuilder().url(uri.toString()).headers(toHeaders(headers)).build())
            .execute();
    return CompletableFuture.completedFuture(
        response.header(FALLBACK_HEADER) != null
            ? response
            : response.newBuilder().header(FALLBACK_HEADER, "alternate").build());
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    Response response = (Response) call.result();
    ResponseBody body = response == null ? null : response.body();
    if (response == null || body == null || response.code() == 101) {
      return null;
    }
    if (response == released) {
      return CompletableFuture.completedFuture(kept);
    }
    Function<InputStream, InputStream> watch =
        bodyWatch(
            call, response.code(), () -> byName(response.headers()), body.contentLength(), true);
    return watch == null
        ? null
        : CompletableFuture.completedFuture(
            Bodies.replace(response, body, watch.apply(body.byteStream())));
  }
}
