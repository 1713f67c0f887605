package legacy.hunt.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;

/** HttpURLConnection. The JVM runs with {@code sun.net.http.retryPost=false}. */
final class UrlConnectionSender implements Sender {
  @Override
  public Response send(Request request) throws IOException {
    URL url = request.uri.toURL();
    HttpURLConnection connection =
        (HttpURLConnection)
            (request.proxy.type() == Proxy.Type.DIRECT
                ? url.openConnection()
                : url.openConnection(request.proxy));
    connection.setRequestMethod(request.method);
    request.headers.forEach(connection::setRequestProperty);
    if (request.body != null) {
      connection.setDoOutput(true);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(request.body.getBytes(UTF_8));
      }
    }
    int status = connection.getResponseCode();
    return Response.read(
        status,
        connection.getHeaderField(Response.FALLBACK_HEADER) != null,
        status < 400 ? connection.getInputStream() : connection.getErrorStream());
  }
}
