package dev.resilience.agent.protocols.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.rules.kind.HttpPattern;
import java.net.URI;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where a request goes, as rules match it. It holds no query and no user. */
public final class RequestLine {
  public final String method;
  public final String scheme;
  public final String host;
  public final int port;
  public final String path;

  /** A port below 0 means the scheme's own. */
  public RequestLine(String method, String scheme, String host, int port, @Nullable String path) {
    this.method = method.toUpperCase(Locale.ROOT);
    this.scheme = scheme.toLowerCase(Locale.ROOT);
    this.host = host.toLowerCase(Locale.ROOT);
    this.port = port >= 0 ? port : this.scheme.equals("https") ? 443 : 80;
    this.path = path == null || path.isEmpty() ? "/" : path;
  }

  public String target() {
    return (host.indexOf(':') >= 0 && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
  }

  /** The whole address. Clients send characters that {@link URI} refuses, so those are escaped. */
  public URI uri(@Nullable String query) {
    String rest = query == null ? path : path + "?" + query;
    StringBuilder text = new StringBuilder(scheme + "://" + target());
    for (byte each : rest.replaceAll("%(?!\\p{XDigit}{2})", "%25").getBytes(UTF_8)) {
      boolean legal = each > ' ' && each < 127 && "\"#<>[\\]^`{|}".indexOf(each) < 0;
      text.append(legal ? String.valueOf((char) each) : String.format("%%%02X", each));
    }
    return URI.create(text.toString());
  }

  boolean matches(HttpPattern pattern) {
    return pattern.matches(method, scheme, host, port, path);
  }

  /** Whether the method only reads. */
  boolean isSafe() {
    return Repeats.isSafe(method);
  }
}
