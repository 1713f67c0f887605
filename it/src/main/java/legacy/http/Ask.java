package legacy.http;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One request, and how the client is set up for it. A test builds it, and a driver sends it. */
public final class Ask implements java.io.Serializable {
  private static final long serialVersionUID = 1;

  /** Where a user's name is added to a request. */
  public enum Via {
    HEADER,
    COOKIE_STORE,
    /** In answer to a 401. */
    CHALLENGE,
    /** The lowest kind of interceptor that the client has; a header if it has none. */
    INTERCEPTOR
  }

  public final String method;
  public final String url;
  public final Map<String, String> headers = new LinkedHashMap<>();
  public @Nullable String body;
  public int repeats = 1;
  public boolean streamed;
  public boolean wrapped;
  public boolean casts;
  public boolean buffers;
  public boolean leavesEarly;
  public int patienceMillis;
  public int ownProxyPort;
  public boolean poolOfOne;
  public int proxyPort;
  public Via via = Via.HEADER;
  public String user = "";
  public @Nullable String thread;

  public Ask(String method, String url, @Nullable String body) {
    this.method = method;
    this.url = url;
    this.body = body;
  }

  public static Ask get(String url) {
    return new Ask("GET", url, null);
  }

  public static Ask post(String url, String body) {
    return new Ask("POST", url, body);
  }

  public static Ask put(String url, String body) {
    return new Ask("PUT", url, body);
  }

  public Ask header(String name, String value) {
    headers.put(name, value);
    return this;
  }

  /** The body can be read only once. */
  public Ask streamed() {
    streamed = true;
    return this;
  }

  /**
   * The body can be read only once, and lies inside a body of the client's if there is such a one.
   */
  public Ask wrapped() {
    wrapped = true;
    return streamed();
  }

  /** The body is its text this many times. */
  public Ask repeated(int times) {
    repeats = times;
    return this;
  }

  /** The application casts the response's stream to the client's own type. */
  public Ask casting() {
    casts = true;
    return this;
  }

  /** The client reads the whole response before its call returns, if it can be made to. */
  public Ask buffering() {
    buffers = true;
    return this;
  }

  /** This request goes through a proxy, though its client object is shared with others. */
  public Ask proxyOfItsOwn(int port) {
    ownProxyPort = port;
    return this;
  }

  /** The client itself gives the whole call up after this time, if it can be made to. */
  public Ask givenUpAfter(int millis) {
    patienceMillis = millis;
    return this;
  }

  /** The application reads one byte of the response and closes it, if its driver can. */
  public Ask leavingEarly() {
    leavesEarly = true;
    return this;
  }

  public Ask poolOfOne() {
    poolOfOne = true;
    return this;
  }

  public Ask proxy(int port) {
    proxyPort = port;
    return this;
  }

  public Ask as(String name, Via how) {
    user = name;
    via = how;
    return how == Via.HEADER ? header("X-User", name) : this;
  }

  public Ask onThread(String name) {
    thread = name;
    return this;
  }

  /** Equal for requests that share a client object. */
  String setup() {
    return poolOfOne
        + " "
        + proxyPort
        + " "
        + via
        + " "
        + (ownProxyPort != 0)
        + " "
        + buffers
        + " "
        + patienceMillis;
  }

  int poolSize() {
    return poolOfOne ? 1 : 50;
  }

  byte[] bytes() {
    return text().getBytes(StandardCharsets.UTF_8);
  }

  String text() {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < repeats; i++) {
      text.append(Objects.requireNonNull(body));
    }
    return text.toString();
  }

  InputStream stream() {
    return new ByteArrayInputStream(bytes());
  }

  Proxy proxy() {
    int port = Math.max(proxyPort, ownProxyPort);
    return port == 0
        ? Proxy.NO_PROXY
        : new Proxy(Proxy.Type.HTTP, new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
  }
}
