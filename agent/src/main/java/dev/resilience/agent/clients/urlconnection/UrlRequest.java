package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.clients.frameworks.RepeatableBodies;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.Proxies;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.StreamedCopy;
import dev.resilience.agent.protocols.http.TlsSettings;
import dev.resilience.agent.protocols.http.Tokens;
import dev.resilience.agent.protocols.http.TypedRequest;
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
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.SocketException;
import java.net.URL;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * One part of a request through HttpURLConnection. The connection itself holds the outcome, unless
 * the result is a {@link StandIn}.
 */
final class UrlRequest extends TypedRequest<Object> {
  /** What the application has asked for. All but the last open the call. */
  enum Part {
    CONNECT,
    OUTPUT,
    WRITE,
    RESPONSE
  }

  final Call call = new Call();
  final HttpURLConnection connection;
  final Progress progress;

  /** The transport that last waited for an answer. */
  @Nullable Object awaited;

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
    super(site, lineOf(connection, part), identityOf(connection), progress.upload);
    this.internals = internals;
    this.connection = connection;
    this.progress = progress;
    this.part = part;
    disconnects = progress.disconnects.get();
    url = connection.getURL();
    List<String[]> asked = progress.askedHeaders;
    headers = asked != null ? asked : internals.lines(internals.requests.require(connection));
    poster = internals.poster.get(connection);
    wasStreamed = internals.streamedBody.get(connection) != null;
  }

  private static RequestLine lineOf(HttpURLConnection connection, Part part) {
    URL url = connection.getURL();
    String asked = connection.getRequestMethod();
    String method = part == Part.OUTPUT && asked.equals("GET") ? "POST" : asked;
    return new RequestLine(
        method, url.getProtocol(), url.getHost(), url.getPort(), url.getPath(), url.getQuery());
  }

  /** A client certificate comes with the socket factory. */
  private static Object identityOf(HttpURLConnection connection) {
    HttpsURLConnection secure = Internals.secureFace(connection);
    return secure == null ? HttpURLConnection.class : secure.getSSLSocketFactory();
  }

  @Nullable ResilienceCall begin(Route route) {
    if (part == Part.RESPONSE) {
      progress.shadowed.end();
      ResilienceCall token = call.enter(route, connection, null);
      progress.done = true;
      if (token == null || !Calls.get().isEnforcing(token)) {
        progress.release();
        refuseWithoutBody();
      }
      return token;
    }
    shadows = route.shadows;
    progress.shadowed.beginPart(shadows);
    ResilienceCall token =
        call.enter(new Route(route.guard, Collections.emptyList()), connection, null);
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
    progress.shadowed.endPart();
    return result instanceof OutputStream && internals.isStreaming(connection)
        ? progress.shadowed.measuring((OutputStream) result)
        : result;
  }

  void tellShadows(Throwable thrown) {
    progress.shadowed.end();
    if (!shadows.isEmpty() && !sends.areOver()) {
      site.rulebook.environment.contained(() -> failInShadows(thrown)).run();
    }
  }

  private void failInShadows(Throwable thrown) {
    try {
      Tokens.exit(Calls.get().blocking(new Route(null, shadows), call, connection, null), thrown);
    } catch (IOException outerTimeout) {
      // The caller has its own failure.
    }
  }

  OutputStream holdOutput() {
    internals.method.set(connection, line.method);
    return new HeldOutput(connection, internals, progress);
  }

  @Override
  protected HeaderMap headers() {
    return mapOf(headers);
  }

  @Override
  protected HeaderMap headersAsSent() {
    boolean isForm = hasBytes() && !line.method.equals("PUT");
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
    boolean exists =
        connection.getDoOutput() && !line.method.equals("GET"); // Writing turns a GET into a POST.
    return new OutgoingBody(exists ? -1 : 0, this::isBodyReplayable, this::writeBody);
  }

  /** While the call opens, nothing of the body has been written. */
  private boolean isBodyReplayable() {
    if (part == Part.RESPONSE && copied() != null) {
      return true;
    }
    return !wasStreamed
        && !progress.heldIsPartial
        && (part != Part.RESPONSE || progress.held != null || !internals.isStreaming(connection));
  }

  private @Nullable BodyCopy copied() {
    StreamedCopy copy = progress.copy;
    return copy == null ? null : copy.whole();
  }

  private @Nullable ByteArrayOutputStream bytes() {
    return progress.held != null ? progress.held : poster;
  }

  private boolean hasBytes() {
    return bytes() != null || copied() != null;
  }

  private void writeBody(OutputStream out) throws IOException {
    ByteArrayOutputStream bytes = bytes();
    BodyCopy copy = copied();
    if (bytes != null) {
      bytes.writeTo(out);
    } else if (copy != null) {
      copy.writeTo(out);
    }
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return part == Part.CONNECT
        || (part == Part.OUTPUT && !internals.isStreaming(connection))
        || (part == Part.RESPONSE && progress.failedUnsent && !hasRun)
        || (!wasStreamed && super.neverLeft(thrown));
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
      internals.poster.set(connection, poster);
      internals.streamedBody.set(connection, null);
      BodyCopy copy = copied();
      if (copy != null) {
        internals.buffer(connection, copy);
      }
      if (isCancelled()) {
        internals.failure.set(connection, new SocketException("Socket closed"));
      }
    }
    refuseWithoutBody();
    hasRun = true;
    return null;
  }

  @Override
  protected ResponseHead head(Object result) {
    return result instanceof StandIn
        ? new ResponseHead(((StandIn) result).status, () -> ((StandIn) result).headers)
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
  protected Object withHeader(Object standIn, String name, String value) {
    ((StandIn) standIn).headers.add(name, value);
    return standIn;
  }

  @Override
  protected CompletableFuture<StandIn> respond(PlainResponse plain) {
    InputStream body = new ByteArrayInputStream(plain.body());
    return CompletableFuture.completedFuture(new StandIn(plain.status, plain.headers(), body));
  }

  @Override
  protected @Nullable CompletableFuture<StandIn> sendTo(Alternate to)
      throws IOException, ReflectiveOperationException {
    if (!to.forwardCredentials && mayAddCredentials()) {
      return null;
    }
    HttpURLConnection other = internals.openLike(connection, to.uri.toURL());
    other.setRequestMethod(line.method);
    to.headers.forEachValue(other::addRequestProperty);
    if (hasBytes()) {
      other.setDoOutput(true);
      try (OutputStream out = other.getOutputStream()) {
        writeBody(out);
      }
    }
    return CompletableFuture.completedFuture(StandIn.from(other));
  }

  @Override
  protected void discard(Object result) {
    if (result instanceof StandIn) {
      try {
        ((StandIn) result).body.close();
      } catch (IOException alreadyBroken) {
        // Then its socket is closed too.
      }
    }
  }

  @Override
  protected @Nullable CompletableFuture<?> deliverWithoutResponse(
      CallView guarded, @Nullable Throwable thrown) {
    return finish(guarded, null, thrown);
  }

  @Override
  protected @Nullable CompletableFuture<?> deliver(CallView guarded, Object result) {
    return finish(guarded, result, null);
  }

  @SuppressWarnings("ReferenceEquality")
  private @Nullable CompletableFuture<?> finish(
      CallView guarded, @Nullable Object given, @Nullable Throwable thrown) {
    boolean opens = part != Part.RESPONSE;
    Object result = opens ? endPart(given) : given;

    if (thrown != null && opens && !guarded.wasRejected()) {
      tellShadows(thrown);
    }
    if (progress.awaitsFallbacks()) {
      progress.failedUnsent = thrown != null && neverLeft(thrown);
      internals.forgetOutcome(connection);
      return opened();
    }
    StreamedCopy copy = progress.copy;
    if (!opens && copy != null) {
      copy.release();
    }
    if (result instanceof StandIn) {
      progress.done = true;
      ((StandIn) result).install(internals, connection);
      if (call.postponesFallbacks()) {
        progress.held = new ByteArrayOutputStream(); // The application has yet to write its body.
      }
      return opens ? opened() : response(guarded);
    }
    if (!opens && head(result, thrown) != null) {
      return response(guarded);
    }
    if (thrown != null) {
      remember(thrown, guarded.isReplaced() || thrown != guarded.thrown());
      return null;
    }
    if (part != Part.OUTPUT || !internals.isStreaming(connection) || result == null) {
      return null;
    }
    UrlRequest writing = new UrlRequest(site, internals, connection, progress, Part.WRITE);
    long length = internals.fixedLength(connection);
    if (RepeatableBodies.isSendingOne() && guarded.snapshot().mayReplaceFailure()) {
      progress.copy = new StreamedCopy(length);
      progress.askedHeaders = headers;
    }
    return CompletableFuture.completedFuture(
        new StreamedOutput((OutputStream) result, writing, guarded.guard(), length));
  }

  private CompletableFuture<?> opened() {
    return CompletableFuture.completedFuture(part == Part.OUTPUT ? holdOutput() : null);
  }

  /** The getters hide errors and ask again, which must neither send nor count a second time. */
  private void remember(Throwable thrown, boolean isOurs) {
    if (isOurs) {
      internals.forgetOutcome(connection);
    }
    if (thrown instanceof Exception && (isOurs || head(null, thrown) == null)) {
      internals.failure.set(connection, (Exception) thrown);
    }
    progress.done = true;
    boolean isUnsent = thrown instanceof Rejected || neverLeft(thrown);
    progress.mayOpenAgain = !wasStreamed && part != Part.RESPONSE && isUnsent;
  }

  private @Nullable CompletableFuture<?> response(CallView guarded) {
    InputStream body = internals.inputStream.get(connection);
    if (body == null) {
      return null;
    }
    ResponseHead head = head(connection);
    long length = head.status == HttpURLConnection.HTTP_NO_CONTENT ? 0 : declaredLength();
    UnaryOperator<InputStream> watch = bodies.watcherOf(guarded, head, length, false);
    if (watch == null && !(guarded.result() instanceof StandIn)) {
      return null;
    }
    InputStream watched = watch == null ? body : watch.apply(body);
    internals.inputStream.set(connection, watched);
    Exception failure = internals.failure.get(connection);
    return failure != null ? failed(failure) : CompletableFuture.completedFuture(watched);
  }

  private long declaredLength() {
    HeaderMap answered = responseHeaders();
    String length = answered.first("Content-Length");
    return length == null
            || answered.containsKey("Transfer-Encoding")
            || !length.matches("\\d{1,18}")
        ? -1
        : Long.parseLong(length);
  }

  /** The request as one part of a call that the application spreads over several methods. */
  final class Call extends HttpCall<Object> implements MultiPart {
    Call() {
      super(UrlRequest.this);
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
    public void pause(PausedCall paused) {
      if (part != Part.WRITE || !paused.hasFailed()) {
        progress.keep(paused);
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

    /**
     * Writing more or less than was announced is the application's mistake, and an answer from a
     * {@code ResponseCache} is not the server's.
     */
    @Override
    public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
      boolean isMisuse =
          part == Part.WRITE
              && thrown != null
              && !(thrown instanceof TimedOut)
              && !String.valueOf(thrown.getMessage()).startsWith("Error writing");
      return isMisuse || wasAnsweredByClient(result, thrown)
          ? Verdict.IGNORED
          : super.judge(rule, result, thrown);
    }

    @Override
    public boolean wasAnsweredByClient(@Nullable Object result, @Nullable Throwable thrown) {
      return thrown == null && internals.cachedStream.get(connection) != null;
    }
  }
}
