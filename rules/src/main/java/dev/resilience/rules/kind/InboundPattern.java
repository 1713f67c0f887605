package dev.resilience.rules.kind;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@code inbound} selector: {@code [GET,POST ]/path}. */
public final class InboundPattern implements CallPattern {
  private final String text;
  private final String path;

  /** This HTTP pattern has the same methods and path, on any host. */
  private final HttpPattern anyHost;

  private InboundPattern(String text) {
    this.text = text;
    int slash = text.indexOf('/');
    if (slash < 0 || (slash > 0 && text.charAt(slash - 1) != ' ')) {
      throw new IllegalArgumentException(
          "write a path that starts with /, and no host; /** stands for every path");
    }
    boolean trailingSlash = text.endsWith("/") && slash < text.length() - 1;
    path = text.substring(slash, text.length() - (trailingSlash ? 1 : 0));
    if (path.contains("%") || path.contains(";") || path.contains(" ")) {
      throw new IllegalArgumentException(
          "paths are matched decoded and without ;parameters; write * for a space, a semicolon or a percent sign");
    }
    if (text.contains("//") || (path + "/").contains("/./") || (path + "/").contains("/../")) {
      throw new IllegalArgumentException("write the path without empty, . or .. segments");
    }
    anyHost = HttpPattern.parse(text.substring(0, slash) + "*" + path);
  }

  /** Reads a pattern, or throws an IllegalArgumentException whose message does not quote it. */
  public static InboundPattern parse(String text) {
    return new InboundPattern(text.trim());
  }

  /**
   * Says whether a request matches. GET includes HEAD, for which a servlet does the same work.
   *
   * @param path decoded, with no empty segment and no slash at its end, unless it is the root
   */
  public boolean matches(String method, String path) {
    return anyHost.matches(method, "http", "any", 80, path)
        || (method.equalsIgnoreCase("HEAD") && matches("GET", path));
  }

  /** Returns the whole segments with which every matching path begins. */
  public List<String> pathPrefix() {
    return anyHost.pathPrefix();
  }

  /** The label of an inbound target is the pattern that selected it. */
  @Override
  public boolean mayReach(String target) {
    return text.equals(target);
  }

  @Override
  public @Nullable String warning() {
    return path.equals("/*")
        ? "unlike in web.xml, /* matches one segment only; write /** for every path"
        : null;
  }

  @Override
  public boolean covers(CallPattern pattern) {
    if (!(pattern instanceof InboundPattern)) {
      return false;
    }
    InboundPattern other = (InboundPattern) pattern;
    return anyHost.covers(other.anyHost);
  }

  @Override
  public String toString() {
    return text;
  }
}
