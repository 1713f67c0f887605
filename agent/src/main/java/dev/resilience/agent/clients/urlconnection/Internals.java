package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.weave.PrivateField;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The private state of a connection, in Java 8 to 25. */
final class Internals {
  private static volatile @Nullable Internals found;

  private final Class<?> type = Class.forName(UrlConnections.CONNECTION);

  final PrivateField<URL> url = new PrivateField<>(URLConnection.class, "url");
  final PrivateField<Boolean> connected = new PrivateField<>(URLConnection.class, "connected");
  final PrivateField<String> method = new PrivateField<>(HttpURLConnection.class, "method");
  final PrivateField<Integer> status = new PrivateField<>(HttpURLConnection.class, "responseCode");
  final PrivateField<String> reason =
      new PrivateField<>(HttpURLConnection.class, "responseMessage");
  final PrivateField<InputStream> inputStream = new PrivateField<>(type, "inputStream");
  final PrivateField<InputStream> errorStream = new PrivateField<>(type, "errorStream");
  final PrivateField<InputStream> cachedStream = new PrivateField<>(type, "cachedInputStream");
  final PrivateField<ByteArrayOutputStream> poster = new PrivateField<>(type, "poster");
  final PrivateField<OutputStream> streamedBody = new PrivateField<>(type, "strOutputStream");
  final PrivateField<Exception> failure = new PrivateField<>(type, "rememberedException");
  final PrivateField<Proxy> proxy = new PrivateField<>(type, "instProxy");
  final PrivateField<Object> requests = new PrivateField<>(type, "requests");
  final PrivateField<Object> responses = new PrivateField<>(type, "responses");
  final PrivateField<Boolean> hasResent =
      new PrivateField<>(Class.forName(UrlConnections.TRANSPORT), "failedOnce");
  final PrivateField<Boolean> wasPooled =
      new PrivateField<>(Class.forName(UrlConnections.TRANSPORT), "cachedHttpClient");
  final @Nullable PrivateField<Exception> outputFailure =
      PrivateField.ifAny(type, "rememberedExceptionOut");

  private final PrivateField<Integer> chunk =
      new PrivateField<>(HttpURLConnection.class, "chunkLength");
  private final PrivateField<Integer> length =
      new PrivateField<>(HttpURLConnection.class, "fixedContentLength");
  private final PrivateField<Long> longLength =
      new PrivateField<>(HttpURLConnection.class, "fixedContentLengthLong");
  private final PrivateField<Object> filteredHeaders = new PrivateField<>(type, "filteredHeaders");
  private final PrivateField<String> requestUri = new PrivateField<>(type, "requestURI");
  private final PrivateField<Boolean> headersSet = new PrivateField<>(type, "setRequests");
  private final PrivateField<Boolean> cookiesUnread = new PrivateField<>(type, "setUserCookies");
  private final PrivateField<Object> cookieHandler = new PrivateField<>(type, "cookieHandler");
  private final PrivateField<Object> credentials =
      new PrivateField<>(type, "currentServerCredentials");
  private final PrivateField<Object> sharedAuthenticator =
      new PrivateField<>(Authenticator.class, "theAuthenticator");
  private final @Nullable PrivateField<Object> authenticator =
      PrivateField.ifAny(type, "authenticator");
  private final PrivateField<String[]> names = new PrivateField<>(requests.type(), "keys");
  private final PrivateField<String[]> values = new PrivateField<>(requests.type(), "values");
  private final PrivateField<Integer> count = new PrivateField<>(requests.type(), "nkeys");
  private final MethodHandle disconnect =
      Access.lookup().findVirtual(type, "disconnectInternal", MethodType.methodType(void.class));

  private Internals() throws ReflectiveOperationException {}

  static Internals get() throws ReflectiveOperationException {
    Internals known = found;
    if (known == null) {
      known = new Internals();
      found = known;
    }
    return known;
  }

  boolean isStreaming(HttpURLConnection connection) {
    return chunk.require(connection) != -1 || fixedLength(connection) != -1;
  }

  long fixedLength(HttpURLConnection connection) {
    return Math.max(length.require(connection), longLength.require(connection));
  }

  boolean hasOutcome(HttpURLConnection connection) {
    return inputStream.get(connection) != null
        || failure.get(connection) != null
        || cachedStream.get(connection) != null;
  }

  boolean mayAddCredentials(HttpURLConnection connection) {
    return cookieHandler.get(connection) != null
        || credentials.get(connection) != null
        || sharedAuthenticator.get(connection) != null
        || (authenticator != null && authenticator.get(connection) != null);
  }

  /** Gives another connection this one's own authenticator, if it has one. */
  void copyAuthenticator(HttpURLConnection from, HttpURLConnection to)
      throws ReflectiveOperationException {
    Object own = authenticator == null ? null : authenticator.get(from);
    if (own != null) {
      HttpURLConnection.class.getMethod("setAuthenticator", Authenticator.class).invoke(to, own);
    }
  }

  /** The lines of {@link #requests} or {@link #responses}, each a name and a value. */
  List<String[]> lines(Object message) {
    List<String[]> lines = new ArrayList<>();
    for (int i = 0; i < count.require(message); i++) {
      lines.add(new String[] {names.require(message)[i], values.require(message)[i]});
    }
    return lines;
  }

  void setLines(Object message, List<String[]> lines) {
    names.set(message, lines.stream().map(line -> line[0]).toArray(size -> new String[size]));
    values.set(message, lines.stream().map(line -> line[1]).toArray(size -> new String[size]));
    count.set(message, lines.size());
  }

  /** Frees the socket, and forgets the response or the failure. */
  void forgetOutcome(HttpURLConnection connection) {
    try {
      InputStream body = inputStream.get(connection);
      if (body != null) {
        body.close(); // Hands the socket back if it can, and does not wait for the body.
      }
    } catch (IOException broken) {
      // Then it is closed below.
    }
    try {
      disconnect.invoke(connection);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
    connected.set(connection, false);
    errorStream.set(connection, null);
    reason.set(connection, null);
    failure.set(connection, null);
    if (outputFailure != null) {
      outputFailure.set(connection, null);
    }
    filteredHeaders.set(connection, null);
    setLines(responses.require(connection), Collections.emptyList());
  }

  /** Has the connection work out its request line and its own headers anew. */
  void forgetRequest(HttpURLConnection connection, List<String[]> headers) {
    setLines(requests.require(connection), headers);
    requestUri.set(connection, null);
    headersSet.set(connection, false);
    cookiesUnread.set(connection, true);
  }
}
