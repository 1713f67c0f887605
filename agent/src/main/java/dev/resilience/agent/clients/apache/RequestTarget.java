package dev.resilience.agent.clients.apache;

import dev.resilience.agent.protocols.http.RequestLine;
import org.jspecify.annotations.Nullable;

/** Reads the target of a request line, which is a path with its query or else a whole URL. */
public final class RequestTarget {
  private RequestTarget() {}

  public static RequestLine lineOf(
      String method, String scheme, String host, int port, @Nullable String target) {
    String whole = target == null ? "" : target;
    int from = endOfAuthority(whole);
    int fragment = whole.indexOf('#');
    String rest = whole.substring(from, fragment < from ? whole.length() : fragment);
    int mark = rest.indexOf('?');
    String path = mark < 0 ? rest : rest.substring(0, mark);
    String query = mark < 0 ? null : rest.substring(mark + 1);
    return new RequestLine(
        method, scheme, host, port, path.startsWith("/") ? path : "/" + path, query);
  }

  /** Whether the URL holds a user's name, which version 4 sends as credentials. */
  public static boolean namesUser(String target) {
    return target.lastIndexOf('@', endOfAuthority(target) - 1) >= 0;
  }

  private static int endOfAuthority(String target) {
    int scheme = target.startsWith("/") ? -1 : target.indexOf("://");
    int end = scheme < 0 ? 0 : scheme + 3;
    while (scheme >= 0 && end < target.length() && "/?#".indexOf(target.charAt(end)) < 0) {
      end++;
    }
    return end;
  }
}
