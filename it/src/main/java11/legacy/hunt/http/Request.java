package legacy.hunt.http;

import java.net.Proxy;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One request, for any client to send. */
final class Request {
  final String method;
  final URI uri;
  final Map<String, String> headers = new LinkedHashMap<>();

  /** A write has one, and a read has none. */
  final @Nullable String body;

  Proxy proxy = Proxy.NO_PROXY;

  Request(String method, String url, @Nullable String body) {
    this.method = method;
    this.uri = URI.create(url);
    this.body = body;
  }
}
