package dev.resilience.agent.outbound;

import dev.resilience.agent.runtime.Environment;
import java.io.BufferedOutputStream;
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
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * A connection that carries one request at a time. The JDK's clients would not do: the new one
 * needs Java 11; the old one cannot send PATCH, starts the JDK's logging and fixes the default TLS
 * context; and neither tells connecting from sending.
 */
public final class Exchange implements Closeable {
  /** Whose way to the host is taken. */
  public enum Via {
    /** The application's default TLS context and proxy, for a host that it calls itself. */
    APPLICATION,
    /** No proxy, and a context that leaves the default one for the application to set up. */
    AGENT
  }

  private static final int PIECE = 8192;

  /** Made once, since it reads the trust store. Threads may race for it. */
  private static volatile @Nullable SSLContext ownTls;

  private final Environment environment;
  private final boolean secure;
  private final String host;
  private final int port;
  private final Proxy proxy;
  private volatile Socket tcp;
  private Socket socket;
  private @Nullable Future<?> timer;
  private volatile boolean timedOut;

  /** The answer to the last request, if all of that request was written. */
  private @Nullable Reply unfinished;

  private Exchange(Environment environment, String scheme, String host, int port, Via via) {
    this.environment = environment;
    this.secure = scheme.equalsIgnoreCase("https");
    this.host = host;
    this.port = port > 0 ? port : secure ? 443 : 80;
    this.proxy =
        via == Via.APPLICATION
            ? proxyFor(scheme + "://" + host + ":" + this.port + "/")
            : Proxy.NO_PROXY;
    this.tcp = new Socket(isForwarded() ? Proxy.NO_PROXY : proxy);
    this.socket = tcp;
  }

  /** If it throws, nothing of a request has left. A port below 1 means the scheme's own. */
  public static Exchange connect(
      Environment environment, String scheme, String host, int port, Via via, long timeoutNanos)
      throws IOException {
    Exchange exchange = new Exchange(environment, scheme, host, port, via);
    boolean connected = false;
    try {
      exchange.closeAfter(timeoutNanos);
      exchange.open(via, timeoutNanos);
      exchange.closeAfter(Environment.NEVER);
      if (exchange.tcp.isClosed()) {
        throw new SocketTimeoutException();
      }
      connected = true;
      return exchange;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw exchange.explain(e instanceof IOException ? (IOException) e : new IOException(e));
    } finally {
      if (!connected) {
        exchange.close();
      }
    }
  }

  /** One whole request, whose answer's body is read if it is wanted. A URL's user logs in. */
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
    if (url.getUserInfo() != null) {
      all.put(
          "Authorization",
          Collections.singletonList(
              "Basic "
                  + Base64.getEncoder()
                      .encodeToString(url.getUserInfo().getBytes(StandardCharsets.UTF_8))));
    }
    headers.forEach((name, value) -> all.put(name, Collections.singletonList(value)));
    all.put("Connection", Collections.singletonList("close"));
    String resource =
        (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
            + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery());
    try (Exchange exchange =
        connect(environment, url.getScheme(), url.getHost(), url.getPort(), via, timeoutNanos)) {
      return exchange.send(
          method,
          resource,
          all,
          new ByteArrayInputStream(body),
          body.length,
          maxAnswerBytes,
          timeoutNanos);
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

  private void open(Via via, long timeoutNanos) throws IOException, GeneralSecurityException {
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
    socket = tcp;
    tcp.setTcpNoDelay(true);
    if (secure) {
      SSLSocket tls =
          (SSLSocket) context(via).getSocketFactory().createSocket(tcp, name, port, true);
      SSLParameters parameters = tls.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      tls.setSSLParameters(parameters);
      tls.startHandshake();
      socket = tls;
    }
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

  public static SSLContext context(Via via) throws GeneralSecurityException {
    SSLContext context = via == Via.APPLICATION ? SSLContext.getDefault() : ownTls;
    if (context == null) {
      context = SSLContext.getInstance("TLS");
      context.init(null, null, null);
      ownTls = context;
    }
    return context;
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
    unfinished = null;
    closeAfter(timeoutNanos);
    boolean whole = false;
    try {
      try {
        OutputStream out = new BufferedOutputStream(socket.getOutputStream(), PIECE);
        out.write(head(method, resource, headers, length).getBytes(StandardCharsets.ISO_8859_1));
        copy(body, length, out, timeoutNanos);
        out.flush();
        whole = true;
      } catch (IOException perhapsRefusedEarly) {
        // A server may answer 413 and hang up before it has read the body.
      }
      Reply reply = Reply.read(socket.getInputStream(), maxAnswerBytes);
      unfinished = whole && maxAnswerBytes == 0 ? reply : null;
      return reply;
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
    Reply reply = unfinished;
    unfinished = null;
    closeAfter(timeoutNanos);
    boolean usable = reply != null && reply.skipBody();
    closeAfter(Environment.NEVER);
    return usable && !tcp.isClosed();
  }

  /**
   * Listens on an idle connection for at least a millisecond. Returns false if the server has
   * closed it, or has sent something that no request asked for.
   */
  public boolean staysQuiet(int millis) {
    try {
      socket.setSoTimeout(Math.max(1, millis));
      try {
        int unused = socket.getInputStream().read();
        return false;
      } catch (SocketTimeoutException quiet) {
        socket.setSoTimeout(0);
        return true;
      }
    } catch (IOException broken) {
      return false;
    }
  }

  private String head(
      String method, String resource, Map<String, List<String>> headers, int length) {
    String name = host.indexOf(':') >= 0 && !host.startsWith("[") ? "[" + host + "]" : host;
    String authority = port == (secure ? 443 : 80) ? name : name + ":" + port;
    StringBuilder head = new StringBuilder(method).append(' ');
    head.append(isForwarded() ? "http://" + authority : "")
        .append(resource)
        .append(" HTTP/1.1\r\n");
    if (headers.keySet().stream().noneMatch("Host"::equalsIgnoreCase)) {
      head.append("Host: ").append(authority).append("\r\n");
    }
    headers.forEach(
        (header, values) ->
            values.forEach(value -> head.append(header).append(": ").append(value).append("\r\n")));
    return head + (method.equals("GET") ? "" : "Content-Length: " + length + "\r\n") + "\r\n";
  }

  /** A write has no timeout of its own, and a read's starts anew with every byte. */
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
      tcp.close(); // Below TLS, so that it never blocks.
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
