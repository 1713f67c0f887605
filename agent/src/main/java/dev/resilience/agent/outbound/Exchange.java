package dev.resilience.agent.outbound;

import dev.resilience.agent.guard.Environment;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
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
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * One request on a connection of its own. The JDK's clients would not do: the new one needs Java
 * 11; the old one cannot send PATCH, starts the JDK's logging and fixes the default TLS context;
 * and neither tells connecting from sending.
 */
public final class Exchange implements Closeable {
  /** Whose way to the host is taken. */
  public enum Via {
    /** The application's default TLS context and proxy, for a host that it calls itself. */
    APPLICATION,
    /** No proxy, and a context that leaves the default one for the application to set up. */
    AGENT
  }

  /** Made once, since it reads the trust store. Threads may race for it. */
  private static volatile @Nullable SSLContext ownTls;

  private final Environment environment;
  private final boolean secure;
  private final String host;
  private final int port;
  private final Proxy proxy;
  private final Socket tcp;
  private Socket socket;
  private @Nullable Future<?> timer;
  private volatile boolean timedOut;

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
    try {
      exchange.closeAfter(timeoutNanos);
      exchange.open(via);
      exchange.closeAfter(Environment.NEVER);
      if (exchange.tcp.isClosed()) {
        throw new SocketTimeoutException();
      }
      return exchange;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      IOException failure =
          exchange.explain(e instanceof IOException ? (IOException) e : new IOException(e));
      exchange.close();
      throw failure;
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
    String resource =
        (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
            + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery());
    try (Exchange exchange =
        connect(environment, url.getScheme(), url.getHost(), url.getPort(), via, timeoutNanos)) {
      return exchange.send(method, resource, all, body, maxAnswerBytes, timeoutNanos);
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

  private void open(Via via) throws IOException, GeneralSecurityException {
    String name = host.replace("[", "").replace("]", "");
    InetSocketAddress peer =
        isForwarded()
            ? (InetSocketAddress) proxy.address()
            : InetSocketAddress.createUnresolved(name, port);
    boolean tunnelled = !isForwarded() && proxy.type() != Proxy.Type.DIRECT;
    tcp.connect(tunnelled ? peer : new InetSocketAddress(peer.getHostString(), peer.getPort()));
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
   * If it throws, the request may have arrived. With a limit of 0 the answer's body is not read.
   */
  public Reply send(
      String method,
      String resource,
      Map<String, List<String>> headers,
      byte[] body,
      int maxAnswerBytes,
      long timeoutNanos)
      throws IOException {
    closeAfter(timeoutNanos);
    try {
      try {
        OutputStream out = new BufferedOutputStream(socket.getOutputStream());
        out.write(
            head(method, resource, headers, body.length).getBytes(StandardCharsets.ISO_8859_1));
        out.write(body);
        out.flush();
      } catch (IOException perhapsRefusedEarly) {
        // A server may answer 413 and hang up before it has read the body.
      }
      return Reply.read(socket.getInputStream(), maxAnswerBytes);
    } catch (IOException e) {
      throw explain(e);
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
    return head
        + (method.equals("GET") ? "" : "Content-Length: " + length + "\r\n")
        + "Connection: close\r\n\r\n";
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
    closeAfter(Environment.NEVER);
    closeSocket();
  }
}
