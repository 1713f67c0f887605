package dev.resilience.rules;

import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The user, host and port of a URL. {@link URI} gives none of them for a host such as {@code
 * otel_collector}, although Docker Compose and many DNS zones have such names.
 */
public final class Authority {
  private static final Pattern ANY_NAME =
      Pattern.compile("(?:[^@]*@)?(\\w[\\w.-]*)(?::(\\d{1,5})?)?");

  /** The user and password, with escapes decoded. */
  public final @Nullable String userInfo;

  /** The host is empty if the URL has no valid one. An IPv6 address has its brackets. */
  public final String host;

  /** The port is -1 if the URL gives none. */
  public final int port;

  private Authority(@Nullable String userInfo, String host, int port) {
    this.userInfo = userInfo;
    this.host = host;
    this.port = port;
  }

  public static Authority of(URI url) {
    if (url.getHost() != null) {
      return new Authority(url.getUserInfo(), url.getHost(), url.getPort());
    }
    Matcher parts = ANY_NAME.matcher(url.getRawAuthority() == null ? "" : url.getRawAuthority());
    if (!parts.matches()) {
      return new Authority(null, "", -1);
    }
    String decoded = url.getAuthority();
    int at = decoded.lastIndexOf('@');
    return new Authority(
        at < 0 ? null : decoded.substring(0, at),
        parts.group(1),
        parts.group(2) == null ? -1 : Integer.parseInt(parts.group(2)));
  }

  /** Whether there is a host, and the port is one that can be connected to or is left out. */
  public boolean isValid() {
    return !host.isEmpty() && port != 0 && port <= 65535;
  }

  /** The host and any port, with no user or password. */
  @Override
  public String toString() {
    return port < 0 ? host : host + ":" + port;
  }
}
