package dev.resilience.agent.clients.apache;

import org.jspecify.annotations.Nullable;

/** The path and the query of a request line, which may also be a whole URL. */
public final class RequestTarget {
  public final String path;
  public final @Nullable String query;

  /** Whether the URL holds a user's name, which version 4 sends as credentials. */
  public final boolean namesUser;

  public RequestTarget(@Nullable String target) {
    String whole = target == null ? "" : target;
    int from = 0;
    int scheme = whole.startsWith("/") ? -1 : whole.indexOf("://");
    if (scheme >= 0) {
      from = scheme + 3;
      while (from < whole.length() && "/?#".indexOf(whole.charAt(from)) < 0) {
        from++;
      }
    }
    int fragment = whole.indexOf('#');
    String rest = whole.substring(from, fragment < from ? whole.length() : fragment);
    int mark = rest.indexOf('?');
    String bare = mark < 0 ? rest : rest.substring(0, mark);
    path = bare.startsWith("/") ? bare : "/" + bare;
    query = mark < 0 ? null : rest.substring(mark + 1);
    namesUser = whole.lastIndexOf('@', from - 1) >= 0;
  }
}
