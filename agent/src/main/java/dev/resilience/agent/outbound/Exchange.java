package dev.resilience.agent.outbound;

import static java.util.Collections.singletonList;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.rules.Authority;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * A connection that carries one request at a time. The JDK's clients would not do: the new one
 * needs Java 11; the old one cannot send PATCH, starts the JDK's logging and fixes the default TLS
 * context; and neither tells connecting from sending.
 */
public final class Exchange implements Closeable {
  /** Says whose proxy and TLS settings a connection uses. */
  public enum Via {
    /** The application's default TLS context and proxy, for a host that it calls itself. */
    APPLICATION,
    /** No proxy, and a context that leaves the default one for the application to set up. */
    AGENT
  }

  private static final int PIECE = 8192;

  private final Environment environment;
  private final boolean secure;
  private final String host;
  private final int port;
  private final Proxy proxy;
  private volatile Socket tcp;
  private final HttpConnection http;
  private @Nullable Future<?> timer;
  private volatile boolean timedOut;
  private boolean wasRequestWhole;

  private Exchange(
      Environment environment, String scheme, String host, int port, Via via, long timeoutNanos)
      throws IOException {
    this.environment = environment;
    this.secure = scheme.equalsIgnoreCase("https");
    this.host = host;
    this.port = port > 0 ? port : secure ? 443 : 80;
    this.proxy =
        via == Via.APPLICATION
            ? proxyFor(scheme + "://" + host + ":" + this.port + "/")
            : Proxy.NO_PROXY;
    this.tcp = new Socket(isForwarded() ? Proxy.NO_PROXY : proxy);
    boolean connected = false;
    try {
      closeAfter(timeoutNanos);
      http = new HttpConnection(open(via, timeoutNanos));
      closeAfter(Environment.NEVER);
      if (tcp.isClosed()) {
        throw new SocketTimeoutException();
      }
      connected = true;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw explain(e instanceof IOException ? (IOException) e : new IOException(e));
    } finally {
      if (!connected) {
        close();
      }
    }
  }

  /** If it throws, nothing of a request has left. A port below 1 means the scheme's own. */
  public static Exchange connect(
      Environment environment, String scheme, String host, int port, Via via, long timeoutNanos)
      throws IOException {
    CallStack stack = CallStack.beginOwnCalls(); // No tcp rule covers the agent's own sockets.
    try {
      return new Exchange(environment, scheme, host, port, via, timeoutNanos);
    } finally {
      stack.endOwnCalls();
    }
  }

  /**
   * Makes one request on a connection of its own. A user and password in the URL are sent as Basic
   * authentication.
   */
  public static Reply request(
      Environment environment,
      Via via,
      long timeoutNanos,
      String method,
      URI address,
      Map<String, String> headers,
      byte[] body,
      int maxAnswerBytes)
      throws IOException {
    URI url = URI.create(address.toASCIIString());
    Map<String, List<String>> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Authority server = Authority.of(url);
    if (server.userInfo != null) {
      byte[] user = server.userInfo.getBytes(StandardCharsets.UTF_8);
      all.put("Authorization", singletonList("Basic " + Base64.getEncoder().encodeToString(user)));
    }
    headers.forEach((name, value) -> all.put(name, singletonList(value)));
    all.put("Connection", singletonList("close"));
    String resource =
        (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
            + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery());
    try (Exchange exchange =
        connect(environment, url.getScheme(), server.host, server.port, via, timeoutNanos)) {
      InputStream in = new ByteArrayInputStream(body);
      return exchange.send(method, resource, all, in, body.length, maxAnswerBytes, timeoutNanos);
    }
  }

  private static Proxy proxyFor(String url) {
    ProxySelector selector = ProxySelector.getDefault();
    try {
      List<Proxy> proxies = selector == null ? null : selector.select(URI.create(url));
      return proxies == null || proxies.isEmpty() ? Proxy.NO_PROXY : proxies.get(0);
    } catch (IllegalArgumentException hostThatNoUriCanHold) {
      return Proxy.NO_PROXY;
    }
  }

  private boolean isForwarded() {
    return proxy.type() == Proxy.Type.HTTP && !secure;
  }

  private Socket open(Via via, long timeoutNanos) throws IOException, GeneralSecurityException {
    String name = host.replace("[", "").replace("]", "");
    InetSocketAddress peer =
        isForwarded()
            ? (InetSocketAddress) proxy.address()
            : InetSocketAddress.createUnresolved(name, port);
    boolean tunnelled = !isForwarded() && proxy.type() != Proxy.Type.DIRECT;
    if (tunnelled) {
      tcp.connect(peer);
    } else {
      connectToAny(InetAddress.getAllByName(peer.getHostString()), peer.getPort(), timeoutNanos);
    }
    tcp.setTcpNoDelay(true);
    return secure ? Tls.handshake(via, tcp, name, port) : tcp;
  }

  /** Tries a host's addresses in turn. Each but the last gets an equal share of the timeout. */
  private void connectToAny(InetAddress[] addresses, int peerPort, long timeoutNanos)
      throws IOException {
    long shareMillis = TimeUnit.NANOSECONDS.toMillis(timeoutNanos) / addresses.length;
    for (int i = 0; i < addresses.length - 1; i++) {
      try {
        tcp.connect(
            new InetSocketAddress(addresses[i], peerPort),
            (int) Math.max(1, Math.min(Integer.MAX_VALUE, shareMillis)));
        return;
      } catch (IOException unreachable) {
        tcp.close();
        tcp = new Socket(Proxy.NO_PROXY);
        if (timedOut) {
          throw unreachable;
        }
      }
    }
    tcp.connect(new InetSocketAddress(addresses[addresses.length - 1], peerPort));
  }

  /**
   * Sends a request whose body is the next {@code length} bytes of the stream. If this throws, the
   * request may have arrived. With a limit of 0 the answer's body is not read. The timeout starts
   * anew whenever a part of the body has left, since an upload that keeps moving is not a hang.
   */
  public Reply send(
      String method,
      String resource,
      Map<String, List<String>> headers,
      InputStream body,
      int length,
      int maxAnswerBytes,
      long timeoutNanos)
      throws IOException {
    ClassicHttpRequest request = head(method, resource, headers, length);
    request.setEntity(
        new EntityTemplate(length, null, null, out -> copy(body, length, out, timeoutNanos)));
    wasRequestWhole = false;
    closeAfter(timeoutNanos);
    try {
      http.sendRequestHeader(request);
      if (length > 0) {
        http.sendRequestEntity(request);
      }
      http.flush();
      wasRequestWhole = true;
    } catch (IOException | HttpException perhapsRefusedEarly) {
      // A server may answer 413 and hang up before it has read the body.
    }
    try {
      return http.receive(maxAnswerBytes);
    } catch (IOException e) {
      throw explain(e);
    }
  }

  private void copy(InputStream body, int length, OutputStream out, long timeoutNanos)
      throws IOException {
    DataInputStream in = new DataInputStream(body);
    byte[] piece = new byte[Math.min(length, PIECE)];
    for (int left = length; left > 0; left -= PIECE) {
      in.readFully(piece, 0, Math.min(left, PIECE));
      out.write(piece, 0, Math.min(left, PIECE));
      if (left > PIECE) {
        closeAfter(timeoutNanos);
      }
    }
  }

  /**
   * Reads the rest of an answer whose body was not wanted. Returns whether the connection can carry
   * another request.
   */
  public boolean finishAnswer(long timeoutNanos) {
    closeAfter(timeoutNanos);
    boolean usable = wasRequestWhole && http.skipBody();
    closeAfter(Environment.NEVER);
    return usable && !tcp.isClosed();
  }

  /**
   * Listens on an idle connection for at least a millisecond. Returns false if the server has
   * closed it, or has sent something that no request asked for.
   */
  public boolean staysQuiet(int millis) {
    return http.staysQuiet(millis);
  }

  private ClassicHttpRequest head(
      String method, String resource, Map<String, List<String>> headers, int length) {
    String name = host.indexOf(':') >= 0 && !host.startsWith("[") ? "[" + host + "]" : host;
    String authority = port == (secure ? 443 : 80) ? name : name + ":" + port;
    // This constructor, unlike the shorter ones, sends the path exactly as it is given.
    ClassicHttpRequest request =
        new BasicClassicHttpRequest(
            method, null, null, isForwarded() ? "http://" + authority + resource : resource);
    if (headers.keySet().stream().noneMatch("Host"::equalsIgnoreCase)) {
      request.addHeader("Host", authority);
    }
    headers.forEach((header, values) -> values.forEach(value -> request.addHeader(header, value)));
    if (length > 0 || !method.equals("GET")) {
      request.setHeader("Content-Length", length);
    }
    return request;
  }

  /**
   * A timer closes the socket, since a write has no timeout and a read's restarts with each byte.
   */
  private void closeAfter(long nanos) {
    if (timer != null) {
      timer.cancel(false);
    }
    timer = nanos == Environment.NEVER ? null : environment.schedule(nanos, this::closeSocket);
  }

  private IOException explain(IOException failure) {
    return timedOut ? new SocketTimeoutException() : failure;
  }

  private void closeSocket() {
    timedOut = true;
    try {
      tcp.close(); // Closing the socket below TLS never blocks.
    } catch (IOException alreadyBroken) {
      // Then it is as good as closed.
    }
  }

  @Override
  public void close() {
    closeSocket();
    closeAfter(Environment.NEVER);
  }
}
