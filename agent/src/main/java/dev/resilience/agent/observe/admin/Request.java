package dev.resilience.agent.observe.admin;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The head of an HTTP request. No body is ever read. */
final class Request {
  private static final Pattern FIRST_LINE =
      Pattern.compile("([A-Z]+) (/[^ ?]*)(?:\\?([^ ]*))? HTTP/1\\.[01]");

  final String method;
  final String path;
  private final Map<String, String> parameters = new HashMap<>();
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private Request(String method, String path) {
    this.method = method;
    this.path = path;
  }

  /** Takes lines that end in a line feed alone, and returns null if they are malformed. */
  static @Nullable Request parse(String head) {
    String[] lines = head.split("\n", -1);
    Matcher first = FIRST_LINE.matcher(lines[0]);
    if (!first.matches()) {
      return null;
    }
    Request request = new Request(first.group(1), first.group(2));
    for (int i = 1; i < lines.length; i++) {
      String[] header = lines[i].split(":", 2);
      if (header.length < 2) {
        return null;
      }
      request.headers.merge(
          header[0], header[1].trim(), (earlier, later) -> earlier + ", " + later);
    }
    try {
      for (String pair : Objects.toString(first.group(3), "").split("&", -1)) {
        String[] parameter = pair.split("=", 2);
        if (parameter.length == 2) {
          request.parameters.put(parameter[0], URLDecoder.decode(parameter[1], "UTF-8"));
        }
      }
    } catch (IllegalArgumentException | UnsupportedEncodingException badEscape) {
      return null;
    }
    return request;
  }

  /** Returns an empty string for a header that is absent. */
  String header(String name) {
    return headers.getOrDefault(name, "");
  }

  /** Returns an empty string for a parameter that is absent. */
  String parameter(String name) {
    return parameters.getOrDefault(name, "");
  }

  /** Returns where the client's last stream broke off. A new client gets only later events. */
  long lastEventId() {
    String id = header("Last-Event-ID");
    return id.matches("\\d{1,18}") ? Long.parseLong(id) : Long.MAX_VALUE;
  }
}
