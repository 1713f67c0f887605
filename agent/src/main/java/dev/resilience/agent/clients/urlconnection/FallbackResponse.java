package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.runtime.Closing;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A response that is not the connection's own, to be put in its place. */
final class FallbackResponse {
  final int status;
  final HeaderMap headers;
  private final InputStream body;

  FallbackResponse(int status, HeaderMap headers, @Nullable InputStream body) {
    this.status = status;
    this.headers = headers;
    this.body = body != null ? body : new ByteArrayInputStream(new byte[0]);
  }

  /** Waits for the response of a connection to an alternate. */
  static FallbackResponse from(HttpURLConnection other) throws IOException {
    int status = other.getResponseCode();
    InputStream body = status < 400 ? other.getInputStream() : other.getErrorStream();
    return new FallbackResponse(status, HeaderMap.copyOf(other.getHeaderFields()), body);
  }

  void close() {
    Closing.closeQuietly(body);
  }

  /** Leaves the connection as if it had read this response, a status from 400 up as an error. */
  void install(Internals internals, HttpURLConnection connection) {
    internals.forgetOutcome(connection);
    List<String[]> lines = new ArrayList<>();
    lines.add(new String[] {null, "HTTP/1.1 " + status + " "});
    headers.forEachValue((name, value) -> lines.add(new String[] {name, value}));
    internals.setLines(internals.responses.require(connection), lines);
    internals.status.set(connection, status);
    internals.reason.set(connection, "");
    internals.inputStream.set(connection, body);
    internals.connected.set(connection, true);
    String url = connection.getURL().toString();
    if (status == 404 || status == 410) {
      internals.failure.set(connection, new FileNotFoundException(url));
    } else if (status >= 400) {
      String message = "Server returned HTTP response code: " + status + " for URL: " + url;
      internals.failure.set(connection, new IOException(message));
    }
  }
}
