package dev.resilience.agent.observe.otlp;

import dev.resilience.agent.guard.Environment;
import dev.resilience.rules.OtlpSettings;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/**
 * One HTTP request on a socket of its own. HttpURLConnection would start the JDK's logging, fix the
 * default TLS context, and hand the request to the application's authenticator and cookie store.
 */
final class Post {
  private static final int TIMEOUT_MILLIS = 10_000;
  private static final Pattern STATUS = Pattern.compile("HTTP/1\\.. (\\d{3})");
  private static final int STATUS_LENGTH = "HTTP/1.1 200".length();

  private Post() {}

  /** Returns the status of the answer. */
  static int send(Environment environment, OtlpSettings settings, byte[] protobuf)
      throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (OutputStream zip = new GZIPOutputStream(body)) {
      zip.write(protobuf);
    }
    URI url = settings.url;
    try (Socket plain = new Socket(Proxy.NO_PROXY)) {
      plain.connect(new InetSocketAddress(url.getHost(), port(url)), TIMEOUT_MILLIS);
      // A write has no timeout of its own.
      Future<?> deadline =
          environment.schedule(TimeUnit.MILLISECONDS.toNanos(TIMEOUT_MILLIS), () -> abort(plain));
      try (Socket socket = isSecure(url) ? secure(plain, url) : plain) {
        socket
            .getOutputStream()
            .write(head(settings, body.size()).getBytes(StandardCharsets.US_ASCII));
        body.writeTo(socket.getOutputStream());
        return status(socket.getInputStream());
      } catch (IOException e) {
        throw deadline.isDone() ? new SocketTimeoutException() : e;
      } finally {
        deadline.cancel(false);
      }
    }
  }

  static int port(URI url) {
    return url.getPort() > 0 ? url.getPort() : isSecure(url) ? 443 : 80;
  }

  private static boolean isSecure(URI url) {
    return url.getScheme().equalsIgnoreCase("https");
  }

  private static Socket secure(Socket plain, URI url) throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, null, null);
      SSLSocket socket =
          (SSLSocket)
              context.getSocketFactory().createSocket(plain, url.getHost(), port(url), true);
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      return socket;
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private static String head(OtlpSettings settings, int length) {
    URI url = URI.create(settings.url.toASCIIString());
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.put("Host", url.getHost() + (url.getPort() > 0 ? ":" + url.getPort() : ""));
    if (url.getUserInfo() != null) {
      headers.put(
          "Authorization",
          "Basic "
              + Base64.getEncoder()
                  .encodeToString(url.getUserInfo().getBytes(StandardCharsets.UTF_8)));
    }
    headers.putAll(settings.headers);
    headers.put("Content-Type", "application/x-protobuf");
    headers.put("Content-Encoding", "gzip");
    headers.put("Content-Length", Integer.toString(length));
    headers.put("Connection", "close");
    String path = url.getRawPath().length() <= 1 ? "/v1/metrics" : url.getRawPath();
    StringBuilder head = new StringBuilder("POST " + path + " HTTP/1.1\r\n");
    headers.forEach((name, value) -> head.append(name).append(": ").append(value).append("\r\n"));
    return head.append("\r\n").toString();
  }

  private static int status(InputStream in) throws IOException {
    byte[] start = new byte[STATUS_LENGTH];
    new DataInputStream(in).readFully(start);
    Matcher status = STATUS.matcher(new String(start, StandardCharsets.US_ASCII));
    if (!status.matches()) {
      throw new ProtocolException();
    }
    return Integer.parseInt(status.group(1));
  }

  private static void abort(Socket socket) {
    try {
      socket.close();
    } catch (IOException closedAnyway) {
      // The thread that was blocked on it reports the timeout.
    }
  }
}
