package dev.resilience.rules.kind;

import dev.resilience.rules.Glob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An {@code http} selector: {@code [GET,HEAD ][https://]host[:port][/path]}. */
public final class HttpPattern implements CallPattern {
  private static final List<String> METHODS =
      Arrays.asList(
          "GET",
          "HEAD",
          "POST",
          "PUT",
          "PATCH",
          "DELETE",
          "OPTIONS",
          "TRACE",
          "CONNECT",
          "QUERY",
          "PROPFIND",
          "PROPPATCH",
          "MKCOL",
          "COPY",
          "MOVE",
          "LOCK",
          "UNLOCK",
          "REPORT",
          "SEARCH",
          "PURGE");

  private final String text;

  /** An empty list stands for every method. */
  private final List<String> methods = new ArrayList<>();

  private final @Nullable String scheme;
  private final Address address;
  private final @Nullable Glob path;

  private HttpPattern(String text) {
    this.text = text;
    if (text.indexOf('?') >= 0 || text.indexOf('#') >= 0) {
      throw new IllegalArgumentException("a query or fragment cannot be matched; end at the path");
    }
    if (text.indexOf('{') >= 0) {
      throw new IllegalArgumentException("write * in place of a {variable}");
    }
    int space = text.lastIndexOf(' ');
    if (space >= 0) {
      for (String word : text.substring(0, space).replace(' ', ',').split(",", -1)) {
        String method = word.toUpperCase(Locale.ROOT);
        if (METHODS.contains(method)) {
          methods.add(method);
        } else if (!method.isEmpty()) {
          throw new IllegalArgumentException(
              "only HTTP methods, such as GET,HEAD, may stand before a space; write several patterns as a list");
        }
      }
    }
    String rest = text.substring(space + 1);
    if (space < 0 && METHODS.contains(rest)) {
      throw new IllegalArgumentException("a host must follow the method; * stands for any host");
    }
    int slash = rest.indexOf('/');
    if (slash > 0 && rest.startsWith("://", slash - 1)) {
      scheme = rest.substring(0, slash - 1).toLowerCase(Locale.ROOT);
      if (!scheme.equals("http") && !scheme.equals("https")) {
        throw new IllegalArgumentException("the scheme is http or https; leave it out for both");
      }
      rest = rest.substring(slash + 2);
      slash = rest.indexOf('/');
    } else {
      scheme = null;
    }
    address = Address.parse(slash < 0 ? rest : rest.substring(0, slash));
    path =
        slash < 0 || rest.substring(slash).equals("/**")
            ? null
            : Glob.ofPath(rest.substring(slash));
  }

  /** Reads a pattern, or throws an IllegalArgumentException whose message does not quote it. */
  public static HttpPattern parse(String text) {
    return new HttpPattern(text.trim());
  }

  /** Whether a request matches. Its path has no query, and its port is never left to default. */
  public boolean matches(String method, String scheme, String host, int port, String path) {
    return (methods.isEmpty() || methods.contains(method.toUpperCase(Locale.ROOT)))
        && (this.scheme == null || this.scheme.equalsIgnoreCase(scheme))
        && address.matches(host, port)
        && (this.path == null || this.path.matches(path.isEmpty() ? "/" : path));
  }

  /**
   * The host in lower case, as an index key. Null when it has a wildcard, and for an IPv6 address,
   * which clients spell in two ways.
   */
  public @Nullable String exactHost() {
    String host = address.exactHost();
    return host == null || host.indexOf(':') >= 0 ? null : host;
  }

  /** Returns the whole labels with which every matching host ends. There may be none. */
  public String hostSuffix() {
    String host = address.host();
    int wildcard = host.lastIndexOf('*');
    int dot = host.indexOf('.', wildcard + 1);
    if (host.indexOf(':') >= 0 || (wildcard >= 0 && dot < 0)) {
      return "";
    }
    return wildcard < 0 ? host : host.substring(dot + 1);
  }

  /** Returns the port, or -1 if any port matches. */
  public int port() {
    return address.port();
  }

  /** Returns the whole segments with which every matching path begins. */
  public List<String> pathPrefix() {
    List<String> segments = new ArrayList<>();
    for (String segment : path == null ? new String[0] : path.toString().split("/", -1)) {
      if (segment.indexOf('*') >= 0) {
        break;
      }
      if (!segment.isEmpty()) {
        segments.add(segment);
      }
    }
    return segments;
  }

  /** Whether the pattern lists its HTTP methods and has no wildcard in its host. */
  public boolean namesMethodAndHost() {
    return !methods.isEmpty() && address.exactHost() != null;
  }

  /** The HTTP methods in upper case; empty means all. */
  public List<String> methods() {
    return Collections.unmodifiableList(methods);
  }

  @Override
  public boolean mayReach(String target) {
    return address.matchesLabel(target);
  }

  @Override
  public @Nullable String exactName() {
    return exactHost();
  }

  @Override
  public @Nullable String warning() {
    return path != null && path.toString().equals("/")
        ? "a pattern that ends in a lone / matches only the root path; leave the / out for every path"
        : null;
  }

  @Override
  public boolean covers(CallPattern pattern) {
    if (!(pattern instanceof HttpPattern)) {
      return false;
    }
    HttpPattern other = (HttpPattern) pattern;
    return (methods.isEmpty() || (!other.methods.isEmpty() && methods.containsAll(other.methods)))
        && (scheme == null || scheme.equals(other.scheme))
        && address.covers(other.address)
        && (path == null || (other.path != null && path.covers(other.path)));
  }

  @Override
  public String toString() {
    return text;
  }
}
