package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.http.BodyCopy;
import dev.resilience.agent.weave.Fields;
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
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** The private state of a connection, in Java 8 to 25. */
final class Internals {
  private static volatile @Nullable Internals found;

  private final Class<?> type = Class.forName(UrlConnections.CONNECTION);

  final PrivateField<URL> url = field("url");
  final PrivateField<Boolean> connected = field("connected");
  final PrivateField<String> method = field("method");
  final PrivateField<Integer> status = field("responseCode");
  final PrivateField<String> reason = field("responseMessage");
  final PrivateField<InputStream> inputStream = field("inputStream");
  final PrivateField<InputStream> errorStream = field("errorStream");
  final PrivateField<InputStream> cachedStream = field("cachedInputStream");
  final PrivateField<ByteArrayOutputStream> poster = field("poster");
  final PrivateField<OutputStream> streamedBody = field("strOutputStream");
  final PrivateField<Exception> failure = field("rememberedException");
  final PrivateField<Proxy> proxy = field("instProxy");
  final PrivateField<Object> requests = field("requests");
  final PrivateField<Object> responses = field("responses");
  final PrivateField<Boolean> hasResent =
      new PrivateField<>(Class.forName(UrlConnections.TRANSPORT), "failedOnce");
  final PrivateField<Boolean> wasPooled =
      new PrivateField<>(Class.forName(UrlConnections.TRANSPORT), "cachedHttpClient");
  final @Nullable PrivateField<Exception> outputFailure =
      PrivateField.ifAny(type, "rememberedExceptionOut");

  private final PrivateField<Integer> chunk = field("chunkLength");
  private final PrivateField<Integer> length = field("fixedContentLength");
  private final PrivateField<Long> longLength = field("fixedContentLengthLong");
  private final PrivateField<Object> filteredHeaders = field("filteredHeaders");
  private final PrivateField<String> requestUri = field("requestURI");
  private final PrivateField<Boolean> headersSet = field("setRequests");
  private final PrivateField<Boolean> cookiesUnread = field("setUserCookies");
  private final PrivateField<Object> cookieHandler = field("cookieHandler");
  private final PrivateField<Object> credentials = field("currentServerCredentials");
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

  private <T> PrivateField<T> field(String name) throws NoSuchFieldException {
    PrivateField<T> field = PrivateField.inherited(type, name);
    if (field == null) {
      throw new NoSuchFieldException(name);
    }
    return field;
  }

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

  /** Has the connection send this body from memory, where it has streamed it before. */
  void buffer(HttpURLConnection connection, BodyCopy body) {
    try {
      ByteArrayOutputStream bytes =
          (ByteArrayOutputStream)
              Access.lookup()
                  .findConstructor(poster.type(), MethodType.methodType(void.class))
                  .invoke();
      body.writeTo(bytes);
      poster.set(connection, bytes);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
    chunk.set(connection, -1);
    length.set(connection, -1);
    longLength.set(connection, -1L);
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

  /** Opens a connection to another address, with the settings of the application's own. */
  HttpURLConnection openLike(HttpURLConnection own, URL address)
      throws IOException, ReflectiveOperationException {
    Proxy through = proxy.get(own);
    HttpURLConnection other =
        (HttpURLConnection)
            (through == null ? address.openConnection() : address.openConnection(through));
    other.setConnectTimeout(own.getConnectTimeout());
    other.setReadTimeout(own.getReadTimeout());
    other.setInstanceFollowRedirects(own.getInstanceFollowRedirects());
    other.setUseCaches(own.getUseCaches());
    Object login = authenticator == null ? null : authenticator.get(own);
    if (login != null) {
      HttpURLConnection.class
          .getMethod("setAuthenticator", Authenticator.class)
          .invoke(other, login);
    }
    HttpsURLConnection secure = secureFace(own);
    if (secure != null && other instanceof HttpsURLConnection) {
      ((HttpsURLConnection) other).setSSLSocketFactory(secure.getSSLSocketFactory());
      ((HttpsURLConnection) other).setHostnameVerifier(secure.getHostnameVerifier());
    }
    return other;
  }

  /** Returns the object that the application holds of an HTTPS connection. */
  static @Nullable HttpsURLConnection secureFace(HttpURLConnection delegate) {
    Object face = Fields.read(delegate, "httpsURLConnection");
    return face instanceof HttpsURLConnection ? (HttpsURLConnection) face : null;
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
      // The disconnect below closes the socket.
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
