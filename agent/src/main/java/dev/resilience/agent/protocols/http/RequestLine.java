package dev.resilience.agent.protocols.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.rules.Authority;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.HttpPattern;
import dev.resilience.rules.kind.Kinds;
import java.net.URI;
import java.net.URL;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where a request goes. Rules match all of it but the query. */
public final class RequestLine {
  public final String method;
  public final String scheme;
  public final String host;
  public final int port;
  public final String path;
  private final @Nullable String query;

  /** The client's own address, if it has one of this type. It may name a user. */
  private @Nullable URI given;

  /** A port below 0 means the scheme's own. */
  public RequestLine(
      String method,
      String scheme,
      String host,
      int port,
      @Nullable String path,
      @Nullable String query) {
    this.method = method.toUpperCase(Locale.ROOT);
    this.scheme = scheme.toLowerCase(Locale.ROOT);
    this.host = host.toLowerCase(Locale.ROOT);
    this.port = port >= 0 ? port : isSecure() ? 443 : 80;
    this.path = path == null || path.isEmpty() ? "/" : path;
    this.query = query;
  }

  public RequestLine(String method, URL url) {
    this(method, url.getProtocol(), url.getHost(), url.getPort(), url.getPath(), url.getQuery());
  }

  public RequestLine(String method, URI uri) {
    this(method, uri, Authority.of(uri));
  }

  private RequestLine(String method, URI uri, Authority server) {
    this(method, uri.getScheme(), server.host, server.port, uri.getRawPath(), null);
    given = uri;
  }

  public boolean isSecure() {
    return scheme.equals("https");
  }

  public String target() {
    return (host.indexOf(':') >= 0 && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
  }

  /**
   * Returns the whole address, which must never reach a log. Clients send characters that {@link
   * URI} refuses, so those are escaped.
   */
  URI uri() {
    if (given != null) {
      return given;
    }
    String rest = query == null ? path : path + "?" + query;
    StringBuilder text = new StringBuilder(scheme + "://" + target());
    for (byte each : rest.replaceAll("%(?!\\p{XDigit}{2})", "%25").getBytes(UTF_8)) {
      boolean legal = each > ' ' && each < 127 && "\"#<>[\\]^`{|}".indexOf(each) < 0;
      text.append(legal ? String.valueOf((char) each) : String.format("%%%02X", each));
    }
    return URI.create(text.toString());
  }

  /** Returns what follows the port in {@link #uri}. */
  String pathAndQuery() {
    URI uri = uri();
    String escaped =
        uri.getRawPath() == null || uri.getRawPath().isEmpty() ? "/" : uri.getRawPath();
    return uri.getRawQuery() == null ? escaped : escaped + "?" + uri.getRawQuery();
  }

  boolean matches(HttpPattern pattern) {
    return pattern.matches(method, scheme, host, port, path);
  }

  /**
   * Whether the rule names this method and host, so that a catch-all cannot report a payment as
   * made.
   */
  boolean isNamedBy(Rule rule) {
    return rule.selector.patterns(Kinds.HTTP).stream()
        .anyMatch(pattern -> pattern.namesMethodAndHost() && matches(pattern));
  }

  /** Whether the method only reads. */
  boolean isSafe() {
    return Repeats.isSafe(method);
  }
}
