package dev.resilience.agent.clients.servlet;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The paths that an application may take a request to mean, in the form that patterns match. */
final class RequestPaths {
  private RequestPaths() {}

  /**
   * Returns the path that the container mapped. A framework may go by the URI instead, and leave
   * its dot segments in place, so a URI that has any gives a second path.
   */
  static List<String> of(String mapped, String uri) {
    String path = tidy(mapped);
    if (uri.contains("/.") || uri.contains("%2e") || uri.contains("%2E")) {
      String written = tidy(decode(uri.replaceAll(";[^/]*", "")));
      if ((written + "/").contains("/../") || (written + "/").contains("/./")) {
        return Arrays.asList(path, written);
      }
    }
    return Collections.singletonList(path);
  }

  /** Frameworks overlook empty segments and a slash at the end. */
  private static String tidy(String path) {
    String single = path.contains("//") ? path.replaceAll("/+", "/") : path;
    String trimmed = single.endsWith("/") ? single.substring(0, single.length() - 1) : single;
    return trimmed.isEmpty() ? "/" : trimmed;
  }

  private static String decode(String path) {
    try {
      return URLDecoder.decode(path.replace("+", "%2B"), "UTF-8");
    } catch (IllegalArgumentException | UnsupportedEncodingException malformed) {
      return path;
    }
  }
}
