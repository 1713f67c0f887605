package dev.resilience.rules;

import org.jspecify.annotations.Nullable;

/** A {@code grpc} selector: {@code host[:port][/package.Service[/Method]]}. */
public final class GrpcPattern {
  private final String text;
  private final Address address;

  /** For a method's full name. Null means all. */
  private final @Nullable Glob method;

  private GrpcPattern(String text) {
    this.text = text;
    if (text.contains(":/")) {
      throw new IllegalArgumentException("leave out the scheme, and start at the host");
    }
    String[] parts = text.split("/", -1);
    address = Address.parse(parts[0]);
    for (int i = 1; i < parts.length; i++) {
      if (i > 2 || !parts[i].matches("[\\w.*-]+")) {
        throw new IllegalArgumentException(
            "after the host write /package.Service or /package.Service/Method");
      }
    }
    method =
        parts.length == 1 ? null : Glob.of(parts[1] + "/" + (parts.length > 2 ? parts[2] : "*"));
  }

  /** Reads a pattern, or throws an IllegalArgumentException whose message does not quote it. */
  public static GrpcPattern parse(String text) {
    return new GrpcPattern(text.trim());
  }

  /** Whether a call matches. Its method is named in full, as in {@code shop.Prices/Get}. */
  public boolean matches(String host, int port, String fullMethod) {
    return address.matches(host, port) && (method == null || method.matches(fullMethod));
  }

  /** True only if this matches every call that the other does. */
  public boolean covers(GrpcPattern other) {
    return address.covers(other.address)
        && (method == null || (other.method != null && method.covers(other.method)));
  }

  @Override
  public String toString() {
    return text;
  }
}
