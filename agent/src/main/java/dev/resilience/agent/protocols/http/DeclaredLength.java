package dev.resilience.agent.protocols.http;

import java.util.regex.Pattern;

/** Reads the length of a response's body from its headers, for a client that does not tell it. */
public final class DeclaredLength {
  private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

  private DeclaredLength() {}

  /** Returns -1 if the length is unknown. A transfer encoding overrules {@code Content-Length}. */
  public static long in(HeaderMap headers) {
    String length =
        headers.containsKey("Transfer-Encoding") ? null : headers.first("Content-Length");
    return length != null && NUMBER.matcher(length).matches() ? Long.parseLong(length) : -1;
  }
}
