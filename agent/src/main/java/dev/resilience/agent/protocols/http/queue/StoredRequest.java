package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A write as it is kept, without its body, which stays on disk. Every instance can be sent as
 * exactly one HTTP/1.1 request.
 */
public final class StoredRequest {
  static final int MAX_BODY = 16 << 20;
  static final int MAX_HEAD = 1 << 20;

  private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
  private static final Pattern HOST = Pattern.compile("[\\w.-]{1,200}|\\[[\\w:.%]{1,60}]");
  private static final Pattern RESOURCE = Pattern.compile("/[!-~]*");
  private static final Pattern VALUE = Pattern.compile("[\\t -~\\x80-\\xff]*");

  /** These belong to the connection that the application would have used. */
  private static final Pattern HOP_BY_HOP =
      Pattern.compile(
          "connection|content-length|expect|http2-settings|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade",
          Pattern.CASE_INSENSITIVE);

  public final String rule;

  /** Whether a late or second arrival was known to be harmless when the request was stored. */
  final boolean safeToRepeat;

  public final String method;
  final String scheme;
  final String host;
  final int port;

  /** The path and the query. */
  final String resource;

  final HeaderMap headers = new HeaderMap();
  final int bodyLength;

  /** Throws an IllegalArgumentException, which quotes nothing, if it could not be sent. */
  public StoredRequest(
      String rule,
      boolean safeToRepeat,
      String method,
      String scheme,
      String host,
      int port,
      String resource,
      Map<String, List<String>> headers,
      int bodyLength) {
    this.rule = rule;
    this.safeToRepeat = safeToRepeat;
    this.method = checked(method, TOKEN);
    this.scheme = scheme;
    this.host =
        checked(host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host, HOST);
    this.port = port;
    this.resource = checked(resource, RESOURCE);
    this.bodyLength = bodyLength;
    require((scheme.equals("http") || isSecure()) && port > 0 && port <= 0xffff);
    require(bodyLength >= 0 && bodyLength <= MAX_BODY);
    headers.forEach(
        (name, values) -> {
          values.forEach(value -> checked(value, VALUE));
          if (!HOP_BY_HOP.matcher(checked(name, TOKEN)).matches()) {
            this.headers.addAll(name, values);
          }
        });
  }

  private static String checked(String text, Pattern form) {
    require(form.matcher(text).matches());
    return text;
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new IllegalArgumentException("not a valid HTTP/1.1 request");
    }
  }

  boolean isSecure() {
    return scheme.equals("https");
  }

  public String target() {
    return host + ":" + port;
  }

  /** The path has no query, so it may be shown. */
  public String path() {
    int query = resource.indexOf('?');
    return query < 0 ? resource : resource.substring(0, query);
  }

  /** Whether a pattern of the rule matches the request. */
  boolean matches(Rule other) {
    return other.selector.patterns(Kinds.HTTP).stream()
        .anyMatch(pattern -> pattern.matches(method, scheme, host, port, path()));
  }

  /** Estimates how much of the heap the address and the headers take. */
  long heapBytes() {
    long bytes = HeapBudget.sizeOf(resource);
    for (Map.Entry<String, List<String>> header : headers.entrySet()) {
      for (String value : header.getValue()) {
        bytes += HeapBudget.sizeOf(header.getKey()) + HeapBudget.sizeOf(value);
      }
    }
    return bytes;
  }

  /** Returns a request to the same server that changes nothing. */
  StoredRequest probe() {
    return new StoredRequest(
        rule, true, "OPTIONS", scheme, host, port, "/", Collections.emptyMap(), 0);
  }
}
