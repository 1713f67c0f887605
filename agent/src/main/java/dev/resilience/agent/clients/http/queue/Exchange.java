package dev.resilience.agent.clients.http.queue;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.policy.retry.RetryAfter;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/**
 * One request on a connection of its own. The JDK's clients would not do: the old one cannot send
 * PATCH, the new one needs Java 11, and neither tells connecting from sending.
 */
final class Exchange implements Closeable {
  private static final int CONNECT_MILLIS = 10_000;
  private static final int MAX_HEAD = 256 << 10;
  private static final Pattern STATUS =
      Pattern.compile("HTTP/1\\.\\d ([1-9]\\d\\d)\\b.*", Pattern.DOTALL);
  private static final String RETRY_AFTER = "retry-after:";

  private final Environment environment;
  private final StoredRequest request;
  private final Socket tcp;
  private final boolean forwarded;
  private Socket socket;
  private int headBytes;

  /** Of the answer; -1 if it has none. */
  long retryAfterNanos = -1;

  private Exchange(Environment environment, StoredRequest request, Socket tcp, boolean forwarded) {
    this.environment = environment;
    this.request = request;
    this.tcp = tcp;
    this.socket = tcp;
    this.forwarded = forwarded;
  }

  /** If it throws, nothing of the request has left. */
  static Exchange connect(Environment environment, StoredRequest request) throws IOException {
    Proxy proxy = proxyFor(request);
    boolean forwarded = proxy.type() == Proxy.Type.HTTP && !request.isSecure();
    Exchange exchange =
        new Exchange(
            environment, request, new Socket(forwarded ? Proxy.NO_PROXY : proxy), forwarded);
    Future<?> timer =
        environment.schedule(TimeUnit.MILLISECONDS.toNanos(CONNECT_MILLIS), exchange::close);
    try {
      exchange.open(proxy);
      if (!timer.cancel(false) || exchange.tcp.isClosed()) {
        throw new SocketTimeoutException();
      }
      return exchange;
    } catch (IOException | IllegalArgumentException e) {
      timer.cancel(false);
      exchange.close();
      throw e instanceof IOException ? (IOException) e : new IOException(e);
    }
  }

  private static Proxy proxyFor(StoredRequest request) {
    ProxySelector selector = ProxySelector.getDefault();
    try {
      List<Proxy> proxies =
          selector == null
              ? null
              : selector.select(URI.create(request.scheme + "://" + request.target() + "/"));
      return proxies == null || proxies.isEmpty() ? Proxy.NO_PROXY : proxies.get(0);
    } catch (IllegalArgumentException hostThatNoUriCanHold) {
      return Proxy.NO_PROXY;
    }
  }

  private void open(Proxy proxy) throws IOException {
    String host = request.host.replaceAll("[\\[\\]]", "");
    InetSocketAddress peer =
        forwarded
            ? (InetSocketAddress) proxy.address()
            : InetSocketAddress.createUnresolved(host, request.port);
    boolean tunnelled = !forwarded && proxy.type() != Proxy.Type.DIRECT;
    tcp.connect(
        tunnelled ? peer : new InetSocketAddress(peer.getHostString(), peer.getPort()),
        CONNECT_MILLIS);
    tcp.setTcpNoDelay(true);
    if (request.isSecure()) {
      SSLSocket tls =
          (SSLSocket)
              ((SSLSocketFactory) SSLSocketFactory.getDefault())
                  .createSocket(tcp, host, request.port, true);
      SSLParameters parameters = tls.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      tls.setSSLParameters(parameters);
      tls.startHandshake();
      socket = tls;
    }
  }

  /** Returns the status. If it throws, the request may have arrived. */
  int send(long timeoutNanos) throws IOException {
    Future<?> timer = environment.schedule(timeoutNanos, this::close);
    try {
      try {
        OutputStream out = new BufferedOutputStream(socket.getOutputStream());
        out.write(head().getBytes(StandardCharsets.ISO_8859_1));
        out.write(request.body);
        out.flush();
      } catch (IOException perhapsRefusedEarly) {
        // A server may answer 413 and hang up before it has read the body.
      }
      InputStream in = new BufferedInputStream(socket.getInputStream());
      int status;
      do {
        status = readHead(in);
      } while (status < 200);
      return status;
    } catch (IOException e) {
      throw tcp.isClosed() ? new SocketTimeoutException() : e;
    } finally {
      timer.cancel(false);
    }
  }

  private String head() {
    String authority =
        request.port == (request.isSecure() ? 443 : 80) ? request.host : request.target();
    StringBuilder head = new StringBuilder(request.method).append(' ');
    head.append(forwarded ? "http://" + authority : "")
        .append(request.resource)
        .append(" HTTP/1.1\r\n");
    if (request.headers.keySet().stream().noneMatch("Host"::equalsIgnoreCase)) {
      head.append("Host: ").append(authority).append("\r\n");
    }
    request.headers.forEach(
        (name, values) ->
            values.forEach(value -> head.append(name).append(": ").append(value).append("\r\n")));
    return head + "Content-Length: " + request.body.length + "\r\nConnection: close\r\n\r\n";
  }

  private int readHead(InputStream in) throws IOException {
    Matcher status = STATUS.matcher(line(in));
    if (!status.matches()) {
      throw new ProtocolException();
    }
    for (String header = line(in); !header.isEmpty(); header = line(in)) {
      if (header.regionMatches(true, 0, RETRY_AFTER, 0, RETRY_AFTER.length())) {
        retryAfterNanos =
            RetryAfter.nanos(
                header.substring(RETRY_AFTER.length()).trim(), System.currentTimeMillis());
      }
    }
    return Integer.parseInt(status.group(1));
  }

  private String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    while (headBytes++ < MAX_HEAD) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      if (next == '\n') {
        return line.toString().trim();
      }
      line.append((char) next);
    }
    throw new ProtocolException();
  }

  /** Below TLS, so that it never blocks. */
  @Override
  public void close() {
    try {
      tcp.close();
    } catch (IOException alreadyBroken) {
      // Then it is as good as closed.
    }
  }
}
