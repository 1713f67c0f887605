package dev.resilience.rules.kind;

import dev.resilience.rules.Glob;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The {@code host[:port]} part of a selector. */
final class Address {
  /** This regular expression matches one host and one port, as a target's label gives them. */
  static final String HOST_AND_PORT = "[a-z0-9._-]+:[1-9]\\d*";

  private static final int ANY_PORT = -1;

  private final Glob host;
  private final int port;

  private Address(Glob host, int port) {
    this.host = host;
    this.port = port;
  }

  static Address parse(String text) {
    if (text.indexOf('@') >= 0) {
      throw new IllegalArgumentException("leave out the user name and password");
    }
    boolean bracketed = text.startsWith("[");
    int colon = text.indexOf(':', bracketed ? Math.max(0, text.indexOf(']')) : 0);
    String host = normal(colon < 0 ? text : text.substring(0, colon));
    if (host.isEmpty()) {
      throw new IllegalArgumentException("the host is missing; \"*\" stands for any host");
    }
    for (int i = 0; i < host.length(); i++) {
      char c = host.charAt(i);
      if (c > 127
          || !(Character.isLetterOrDigit(c) || (bracketed ? "*:.%" : "*.-_").indexOf(c) >= 0)) {
        throw new IllegalArgumentException(
            "a host has only ASCII letters, digits, '.', '-', '_' and '*'; write several as a list");
      }
    }
    String digits = colon < 0 ? "*" : text.substring(colon + 1);
    if (digits.equals("*")) {
      return new Address(Glob.of(host), ANY_PORT);
    }
    int port = port(digits);
    if (port < 1) {
      throw new IllegalArgumentException(
          "a port is a number from 1 to 65535, and an IPv6 address stands in [brackets]");
    }
    return new Address(Glob.of(host), port);
  }

  /** The port that the text spells, or -1. */
  static int port(String digits) {
    try {
      int port = Integer.parseInt(digits);
      return port >= 0 && port <= 65535 ? port : -1;
    } catch (NumberFormatException notAPort) {
      return -1;
    }
  }

  /** Clients differ in letter case, and in whether an IPv6 address keeps its brackets. */
  private static String normal(String host) {
    boolean bracketed = host.startsWith("[") && host.endsWith("]");
    return (bracketed ? host.substring(1, host.length() - 1) : host).toLowerCase(Locale.ROOT);
  }

  boolean matches(String otherHost, int otherPort) {
    return (port == ANY_PORT || port == otherPort) && host.matches(normal(otherHost));
  }

  /** Takes a target's label, which is a host with or without a port. */
  boolean matchesLabel(String target) {
    int colon = target.lastIndexOf(':');
    int labelPort = colon < 0 ? -1 : port(target.substring(colon + 1));
    return matches(labelPort < 0 ? target : target.substring(0, colon), labelPort);
  }

  boolean covers(Address other) {
    return (port == ANY_PORT || port == other.port) && host.covers(other.host);
  }

  String host() {
    return host.toString();
  }

  int port() {
    return port;
  }

  @Nullable String exactHost() {
    return host.isExact() ? host.toString() : null;
  }
}
