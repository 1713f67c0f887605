package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TlsSettings;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Site;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.SocketException;
import java.net.URL;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * One part of a request through HttpURLConnection. The connection itself holds the outcome, unless
 * the result is a {@link FallbackResponse}.
 */
final class UrlRequest extends TypedRequest<Object> {
  final UrlCall call;
  final Internals internals;
  final HttpURLConnection connection;
  final Progress progress;
  final Part part;
  final RequestBody body;

  /** The transport that last waited for an answer. */
  @Nullable Object awaited;

  private final int disconnects;
  private boolean hasRun;

  // A redirect changes these in the connection.
  private final URL url;
  final List<String[]> headers;

  UrlRequest(
      Site site, Internals internals, HttpURLConnection connection, Progress progress, Part part) {
    super(site, lineOf(connection, part), identityOf(connection), progress.upload);
    this.internals = internals;
    this.connection = connection;
    this.progress = progress;
    this.part = part;
    disconnects = progress.disconnects.get();
    url = connection.getURL();
    List<String[]> asked = progress.askedHeaders;
    headers = asked != null ? asked : internals.lines(internals.requests.require(connection));
    body = new RequestBody(internals, connection, progress);
    call = new UrlCall(this);
  }

  private static RequestLine lineOf(HttpURLConnection connection, Part part) {
    String asked = connection.getRequestMethod();
    String method = part == Part.OUTPUT && asked.equals("GET") ? "POST" : asked;
    return new RequestLine(method, connection.getURL());
  }

  /** A client certificate comes with the socket factory. */
  private static Object identityOf(HttpURLConnection connection) {
    HttpsURLConnection secure = Internals.secureFace(connection);
    return secure == null ? HttpURLConnection.class : secure.getSSLSocketFactory();
  }

  @Override
  protected HeaderMap headers() {
    return mapOf(headers);
  }

  @Override
  protected HeaderMap headersAsSent() {
    boolean isForm = body.hasBytes() && !line.method.equals("PUT");
    return headers().orImplied("Content-Type", isForm ? "application/x-www-form-urlencoded" : null);
  }

  private HeaderMap responseHeaders() {
    return mapOf(internals.lines(internals.responses.require(connection)));
  }

  /** The request line has no value, and the status line no name. */
  private static HeaderMap mapOf(List<String[]> lines) {
    HeaderMap headers = new HeaderMap();
    for (String[] header : lines) {
      if (header[0] != null && header[1] != null) {
        headers.add(header[0], header[1]);
      }
    }
    return headers;
  }

  @Override
  protected OutgoingBody body() {
    // Writing turns a GET into a POST.
    boolean exists = connection.getDoOutput() && !line.method.equals("GET");
    return new OutgoingBody(exists ? -1 : 0, () -> body.isReplayableAt(part), body::writeTo);
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return part == Part.CONNECT
        || (part == Part.OUTPUT && !internals.isStreaming(connection))
        || (part == Part.RESPONSE && progress.failedUnsent && !hasRun)
        || (!body.wasStreamed && super.neverLeft(thrown));
  }

  @Override
  protected boolean mayAddCredentials() {
    return internals.mayAddCredentials(connection);
  }

  @Override
  protected @Nullable Object networkRoute() {
    if (identity instanceof SSLSocketFactory && !TlsSettings.showOneIdentity(identity)) {
      return null;
    }
    Proxy proxy = internals.proxy.get(connection);
    return proxy != null ? proxy.toString() : Proxies.chosenByDefault(line);
  }

  @Override
  protected boolean hasOwnTransport() {
    Proxy proxy = internals.proxy.get(connection);
    HttpsURLConnection secure = Internals.secureFace(connection);
    return (proxy != null && proxy.type() != Proxy.Type.DIRECT)
        || (secure != null
            && !(TlsSettings.areTheDefault(identity)
                && secure.getHostnameVerifier().getClass().getName().startsWith("javax.net.ssl.")));
  }

  @Override
  protected boolean isCancelled() {
    return progress.disconnects.get() != disconnects;
  }

  @Override
  protected @Nullable Object @Nullable [] prepare(CallView guarded) {
    awaited = null;
    if (hasRun && part != Part.WRITE) {
      internals.forgetOutcome(connection);
      internals.forgetRequest(connection, headers);
      internals.url.set(connection, url);
      internals.method.set(connection, line.method);
      body.restore();
      if (isCancelled()) {
        internals.failure.set(connection, new SocketException("Socket closed"));
      }
    }
    body.refuseIfHeld();
    hasRun = true;
    return null;
  }

  @Override
  protected ResponseHead head(Object result) {
    return result instanceof FallbackResponse
        ? new ResponseHead(
            ((FallbackResponse) result).status, () -> ((FallbackResponse) result).headers)
        : new ResponseHead(internals.status.require(connection), this::responseHeaders);
  }

  /** The connection throws for every status from 400 up. */
  @Override
  protected @Nullable ResponseHead head(@Nullable Object result, @Nullable Throwable thrown) {
    if (thrown instanceof HttpRetryException) { // A 401 or a redirect has come while streaming.
      return new ResponseHead(((HttpRetryException) thrown).responseCode(), this::responseHeaders);
    }
    boolean isOwn =
        thrown == null
            || thrown == internals.failure.get(connection)
            || (thrown instanceof ProtocolException && part == Part.OUTPUT);
    ResponseHead head = head(result != null ? result : connection);
    return isOwn && head.status >= 0 ? head : null;
  }

  @Override
  protected Object withHeader(Object response, String name, String value) {
    ((FallbackResponse) response).headers.add(name, value);
    return response;
  }

  @Override
  protected CompletableFuture<FallbackResponse> respond(PlainResponse plain) {
    InputStream bytes = new ByteArrayInputStream(plain.body());
    return CompletableFuture.completedFuture(
        new FallbackResponse(plain.status, plain.headers(), bytes));
  }

  @Override
  protected @Nullable CompletableFuture<FallbackResponse> sendTo(Alternate to)
      throws IOException, ReflectiveOperationException {
    if (!to.forwardCredentials && mayAddCredentials()) {
      return null;
    }
    HttpURLConnection other = internals.openLike(connection, to.uri.toURL());
    other.setRequestMethod(line.method);
    to.headers.forEachValue(other::addRequestProperty);
    if (body.hasBytes()) {
      other.setDoOutput(true);
      try (OutputStream out = other.getOutputStream()) {
        body.writeTo(out);
      }
    }
    return CompletableFuture.completedFuture(FallbackResponse.from(other));
  }

  @Override
  protected void discard(Object result) {
    if (result instanceof FallbackResponse) {
      ((FallbackResponse) result).close();
    }
  }

  @Override
  protected @Nullable CompletableFuture<?> deliverWithoutResponse(
      CallView guarded, @Nullable Throwable thrown) {
    return call.finish(guarded, null, thrown);
  }

  @Override
  protected @Nullable CompletableFuture<?> deliver(CallView guarded, Object result) {
    return call.finish(guarded, result, null);
  }
}
