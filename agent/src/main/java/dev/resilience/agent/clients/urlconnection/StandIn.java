package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.HttpOperation;
import dev.resilience.agent.protocols.http.PlainResponse;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** A response that is not the connection's own, to be put in its place. */
final class StandIn {
  final int status;
  final Map<String, List<String>> headers = HeaderMaps.create();
  final InputStream body;

  StandIn(PlainResponse response) {
    status = response.status;
    headers.putAll(response.headers);
    body = new ByteArrayInputStream(response.body());
  }

  /** Waits for the alternate's response. */
  StandIn(HttpURLConnection alternate) throws IOException {
    status = alternate.getResponseCode();
    InputStream stream = status < 400 ? alternate.getInputStream() : alternate.getErrorStream();
    body = stream != null ? stream : new ByteArrayInputStream(new byte[0]);
    alternate
        .getHeaderFields()
        .forEach(
            (name, values) -> {
              if (name != null) {
                headers.put(name, values);
              }
            });
    headers.putIfAbsent(HttpOperation.FALLBACK_HEADER, Collections.singletonList("alternate"));
  }

  /** Leaves the connection as if it had read this response, a status from 400 up as an error. */
  void install(Internals internals, HttpURLConnection connection) {
    internals.forgetOutcome(connection);
    List<String[]> lines = new ArrayList<>();
    lines.add(new String[] {null, "HTTP/1.1 " + status + " "});
    HeaderMaps.forEach(headers, (name, value) -> lines.add(new String[] {name, value}));
    internals.setLines(internals.responses.require(connection), lines);
    internals.status.set(connection, status);
    internals.reason.set(connection, "");
    internals.inputStream.set(connection, body);
    internals.connected.set(connection, true);
    if (status == 404 || status == 410) {
      internals.failure.set(connection, new FileNotFoundException(connection.getURL().toString()));
    } else if (status >= 400) {
      internals.failure.set(
          connection,
          new IOException(
              "Server returned HTTP response code: "
                  + status
                  + " for URL: "
                  + connection.getURL()));
    }
  }
}
