package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.protocols.http.TlsSettings;
import dev.resilience.agent.protocols.http.Tokens;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.SocketException;
import java.net.URI;
import java.net.URL;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** One part of a request through HttpURLConnection. The connection itself holds the outcome. */
final class UrlRequest extends ResendingRequest implements MultiPart {
  /** What the application has asked for. All but the last open the call. */
  enum Part {
    CONNECT,
    OUTPUT,
    WRITE,
    RESPONSE
  }

  final HttpURLConnection connection;
  final Progress progress;

  /** The transport that last waited for an answer. */
  @Nullable Object awaited;

  private final Site site;
  private final Internals internals;
  private final Part part;
  private final int disconnects;
  private List<GuardView> shadows = Collections.emptyList();
  private boolean hasRun;

  // A redirect changes these in the connection.
  private final URL url;
  private final List<String[]> headers;
  private final @Nullable ByteArrayOutputStream poster;
  private final boolean wasStreamed;

  UrlRequest(
      Site site, Internals internals, HttpURLConnection connection, Progress progress, Part part) {
    super(site, lineOf(connection, part));
    this.site = site;
    this.internals = internals;
    this.connection = connection;
    this.progress = progress;
    this.part = part;
    disconnects = progress.disconnects.get();
    url = connection.getURL();
    headers = internals.lines(internals.requests.require(connection));
    poster = internals.poster.get(connection);
    wasStreamed = internals.streamedBody.get(connection) != null;
  }

  private static RequestLine lineOf(HttpURLConnection connection, Part part) {
    URL url = connection.getURL();
    String method = connection.getRequestMethod();
    return new RequestLine(
        part == Part.OUTPUT && method.equals("GET") ? "POST" : method,
        url.getProtocol(),
        url.getHost(),
        url.getPort(),
        url.getPath());
  }

  @Nullable ResilienceCall begin(Route route) {
    if (part == Part.RESPONSE) {
      progress.upload.end();
      ResilienceCall token = enter(route, connection, null);
      progress.done = true;
      if (token == null || !Calls.get().isEnforcing(token)) {
        progress.release();
        refuseWithoutBody();
      }
      return token;
    }
    shadows = route.shadows;
    progress.upload.beginPart(shadows);
    ResilienceCall token = enter(new Route(route.guard, Collections.emptyList()), connection, null);
    return token == null || shadows.isEmpty() || Calls.get().isEnforcing(token)
        ? token
        : new ShadowedOpening(token, this);
  }

  /**
   * The rules may have changed since the body was held back. The request must not go without it.
   */
  private void refuseWithoutBody() {
    if (progress.held != null) {
      PausedCall unused = progress.take();
      internals.failure.set(
          connection, IoFailures.rejection("resilience: the request could not be opened"));
    }
  }

  /** Ends a part that comes before the response. Returns its result, a streamed body measured. */
  @Nullable Object endPart(@Nullable Object result) {
    progress.upload.endPart();
    return result instanceof OutputStream && internals.isStreaming(connection)
        ? progress.upload.measuring((OutputStream) result)
        : result;
  }

  void tellShadows(Throwable thrown) {
    progress.upload.end();
    if (!shadows.isEmpty() && !isLate()) {
      environment
          .contained(
              () -> {
                try {
                  Tokens.exit(
                      Calls.get().blocking(new Route(null, shadows), this, connection, null),
                      thrown);
                } catch (IOException outerTimeout) {
                  // The caller has its own failure.
                }
              })
          .run();
    }
  }

  OutputStream holdOutput() {
    internals.method.set(connection, line.method);
    return new HeldOutput(connection, internals, progress);
  }

  @Override
  public Admission admission() {
    return wasStreamed ? Admission.UNDER_WAY : Admission.ORDINARY;
  }

  @Override
  public boolean continuesLater() {
    return part != Part.RESPONSE;
  }

  @Override
  public void pause(PausedCall opening) {
    if (part != Part.WRITE || !opening.hasFailed()) {
      progress.keep(opening);
    }
  }

  @Override
  public @Nullable PausedCall resume() {
    return progress.take();
  }

  /** Until its body is written, a request is not whole, and may yet turn from a GET to a POST. */
  @Override
  public boolean postponesFallbacks() {
    return continuesLater() && connection.getDoOutput();
  }

  @Override
  protected URI uri() {
    return line.uri(url.getQuery());
  }

  @Override
  protected Map<String, List<String>> requestHeaders() {
    return byName(headers);
  }

  @Override
  protected Map<String, List<String>> headersAsSent() {
    Map<String, List<String>> sent = requestHeaders();
    if (body() != null && !line.method.equals("PUT") && !sent.containsKey("Content-Type")) {
      HeaderMaps.add(sent, "Content-Type", "application/x-www-form-urlencoded");
    }
    return sent;
  }

  @Override
  protected boolean hasOwnTransport() {
    Proxy proxy = internals.proxy.get(connection);
    HttpsURLConnection secure = Alternate.secureFace(connection);
    return (proxy != null && proxy.type() != Proxy.Type.DIRECT)
        || (secure != null
            && !(TlsSettings.areTheDefault(secure.getSSLSocketFactory())
                && secure.getHostnameVerifier().getClass().getName().startsWith("javax.net.ssl.")));
  }

  private Map<String, List<String>> responseHeaders() {
    return byName(internals.lines(internals.responses.require(connection)));
  }

  /** The request line has no value, and the status line no name. */
  private static Map<String, List<String>> byName(List<String[]> lines) {
    Map<String, List<String>> headers = HeaderMaps.create();
    for (String[] header : lines) {
      if (header[0] != null && header[1] != null) {
        HeaderMaps.add(headers, header[0], header[1]);
      }
    }
    return headers;
  }

  /** While it opens, nothing of the body has been written. */
  @Override
  protected boolean isBodyReplayable() {
    return !wasStreamed
        && !progress.heldIsPartial
        && (continuesLater() || progress.held != null || !internals.isStreaming(connection));
  }

  private @Nullable ByteArrayOutputStream body() {
    return progress.held != null ? progress.held : poster;
  }

  @Override
  protected byte @Nullable [] requestBody(int limit) {
    ByteArrayOutputStream body = body();
    return body == null ? new byte[0] : body.size() > limit ? null : body.toByteArray();
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return part == Part.CONNECT
        || (part == Part.OUTPUT && !internals.isStreaming(connection))
        || (part == Part.RESPONSE && progress.failedUnsent && !hasRun)
        || (!wasStreamed && super.neverLeft(thrown));
  }

  @Override
  protected int status(@Nullable Object result, @Nullable Throwable thrown) {
    if (result instanceof StandIn) {
      return ((StandIn) result).status;
    }
    if (thrown instanceof HttpRetryException) {
      return ((HttpRetryException) thrown).responseCode(); // A 401 or a redirect, while streaming.
    }
    boolean isOwn =
        thrown == null
            || thrown == internals.failure.get(connection)
            || (thrown instanceof ProtocolException && part == Part.OUTPUT);
    return isOwn ? internals.status.require(connection) : -1;
  }

  @Override
  protected @Nullable String responseHeader(@Nullable Object result, String name) {
    return HeaderMaps.first(
        result instanceof StandIn ? ((StandIn) result).headers : responseHeaders(), name);
  }

  /** Writing more or less than was announced is the application's mistake. */
  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    boolean isMisuse =
        part == Part.WRITE
            && thrown != null
            && !(thrown instanceof TimedOut)
            && !String.valueOf(thrown.getMessage()).startsWith("Error writing");
    return isMisuse ? Verdict.IGNORED : super.judge(rule, result, thrown);
  }

  @Override
  protected boolean mayAddCredentials() {
    return internals.mayAddCredentials(connection);
  }

  /**
   * The parts of a request share it, since a streamed body drains while the response is awaited.
   */
  @Override
  protected Upload upload() {
    return progress.body;
  }

  @Override
  protected boolean hasBody() {
    return connection.getDoOutput()
        && !line.method.equals("GET"); // Writing turns a GET into a POST.
  }

  @Override
  protected @Nullable Object networkRoute() {
    HttpsURLConnection secure = Alternate.secureFace(connection);
    if (secure != null && !TlsSettings.showOneIdentity(secure.getSSLSocketFactory())) {
      return null;
    }
    Proxy proxy = internals.proxy.get(connection);
    return proxy != null ? proxy.toString() : Proxies.chosenByDefault(line);
  }

  /** A client certificate comes with the socket factory. */
  @Override
  protected Object identity() {
    HttpsURLConnection secure = Alternate.secureFace(connection);
    return secure == null ? HttpURLConnection.class : secure.getSSLSocketFactory();
  }

  @Override
  protected boolean isCancelled() {
    return progress.disconnects.get() != disconnects;
  }

  @Override
  public boolean isLate() {
    return super.isLate() || (isRetriedByRule() && isCancelled());
  }

  @Override
  protected @Nullable Object @Nullable [] prepare(CallView call) {
    awaited = null;
    if (hasRun && part != Part.WRITE) {
      internals.forgetOutcome(connection);
      internals.forgetRequest(connection, headers);
      internals.url.set(connection, url);
      internals.method.set(connection, line.method);
      internals.poster.set(connection, poster);
      internals.streamedBody.set(connection, null);
      if (isCancelled()) {
        internals.failure.set(connection, new SocketException("Socket closed"));
      }
    }
    refuseWithoutBody();
    hasRun = true;
    return null;
  }

  @Override
  public void discard(Object result) {
    if (result instanceof StandIn) {
      try {
        ((StandIn) result).body.close();
      } catch (IOException alreadyBroken) {
        // Then its socket is closed too.
      }
    }
  }

  @Override
  protected CompletableFuture<?> respond(PlainResponse response) {
    return CompletableFuture.completedFuture(new StandIn(response));
  }

  @Override
  protected @Nullable CompletableFuture<?> sendTo(
      URI uri, Map<String, List<String>> headers, boolean forwardCredentials, Rule rule)
      throws IOException, ReflectiveOperationException {
    if (!forwardCredentials && mayAddCredentials()) {
      return null;
    }
    HttpURLConnection other = Alternate.open(internals, connection, uri);
    other.setRequestMethod(line.method);
    HeaderMaps.forEach(headers, other::addRequestProperty);
    ByteArrayOutputStream body = body();
    if (body != null) {
      other.setDoOutput(true);
      try (OutputStream out = other.getOutputStream()) {
        body.writeTo(out);
      }
    }
    return CompletableFuture.completedFuture(new StandIn(other));
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    Object result = continuesLater() ? endPart(call.result()) : call.result();
    Throwable thrown = call.thrown();
    if (thrown != null && continuesLater() && !call.wasRejected()) {
      tellShadows(thrown);
    }
    if (progress.awaitsFallbacks()) {
      progress.failedUnsent = thrown != null && neverLeft(thrown);
      internals.forgetOutcome(connection);
      return opened();
    }
    if (result instanceof StandIn) {
      progress.done = true;
      ((StandIn) result).install(internals, connection);
      if (postponesFallbacks()) {
        progress.held = new ByteArrayOutputStream(); // The application has yet to write its body.
      }
      return continuesLater() ? opened() : response(call);
    }
    if (status(result, thrown) >= 0 && part == Part.RESPONSE) {
      return response(call);
    }
    if (thrown != null) {
      remember(thrown, call.isReplaced());
      return null;
    }
    return part == Part.OUTPUT && internals.isStreaming(connection) && result != null
        ? CompletableFuture.completedFuture(
            new StreamedOutput(
                (OutputStream) result,
                new UrlRequest(site, internals, connection, progress, Part.WRITE),
                call.guard(),
                internals.fixedLength(connection)))
        : null;
  }

  private CompletableFuture<?> opened() {
    return CompletableFuture.completedFuture(part == Part.OUTPUT ? holdOutput() : null);
  }

  /** The getters hide errors and ask again, which must neither send nor count a second time. */
  private void remember(Throwable thrown, boolean isOurs) {
    if (isOurs) {
      internals.forgetOutcome(connection);
    }
    if (thrown instanceof Exception && (isOurs || status(null, thrown) < 0)) {
      internals.failure.set(connection, (Exception) thrown);
    }
    progress.done = true;
    progress.mayOpenAgain = !wasStreamed && continuesLater() && neverLeftOrRejected(thrown);
  }

  private boolean neverLeftOrRejected(Throwable thrown) {
    return thrown instanceof Rejected || neverLeft(thrown);
  }

  private @Nullable CompletableFuture<?> response(CallView call) {
    InputStream body = internals.inputStream.get(connection);
    if (body == null) {
      return null;
    }
    int status = internals.status.require(connection);
    boolean empty = status == HttpURLConnection.HTTP_NO_CONTENT;
    Function<InputStream, InputStream> watch =
        bodyWatch(call, status, this::responseHeaders, empty ? 0 : declaredLength(), false);
    if (watch == null && !(call.result() instanceof StandIn)) {
      return null;
    }
    InputStream watched = watch == null ? body : watch.apply(body);
    internals.inputStream.set(connection, watched);
    Exception failure = internals.failure.get(connection);
    return failure != null ? failed(failure) : CompletableFuture.completedFuture(watched);
  }

  private long declaredLength() {
    Map<String, List<String>> answered = responseHeaders();
    List<String> length = answered.get("Content-Length");
    return length == null
            || answered.containsKey("Transfer-Encoding")
            || !length.get(0).matches("\\d{1,18}")
        ? -1
        : Long.parseLong(length.get(0));
  }
}
