package dev.resilience.rules.kind;

import dev.resilience.rules.Glob;
import org.jspecify.annotations.Nullable;

/** A pattern of the form {@code host[:port][/resource]}, which kinds with a server can share. */
public class AddressPattern implements CallPattern {
  private final String text;
  final Address address;

  /** Null stands for every resource. */
  final @Nullable Glob resource;

  AddressPattern(String text, Address address, @Nullable Glob resource) {
    this.text = text;
    this.address = address;
    this.resource = resource;
  }

  /** Reads a pattern, or throws an IllegalArgumentException whose message does not quote it. */
  public static AddressPattern parse(String written) {
    String text = written.trim();
    if (text.contains(":/")) {
      throw new IllegalArgumentException("leave out the scheme, and start at the host");
    }
    int slash = text.indexOf('/');
    Address address = Address.parse(slash < 0 ? text : text.substring(0, slash));
    String resource = slash < 0 ? "" : text.substring(slash + 1);
    return new AddressPattern(text, address, resource.isEmpty() ? null : Glob.of(resource));
  }

  /** Returns a pattern that prints as this one does, and matches other resources. */
  AddressPattern withResource(String glob) {
    return new AddressPattern(text, address, Glob.of(glob));
  }

  /** Says whether a call matches. A gRPC call's resource is as in {@code shop.Prices/Get}. */
  public boolean matches(String host, int port, String calledResource) {
    return address.matches(host, port) && (resource == null || resource.matches(calledResource));
  }

  @Override
  public boolean covers(CallPattern pattern) {
    if (pattern.getClass() != getClass()) {
      return false;
    }
    AddressPattern other = (AddressPattern) pattern;
    return address.covers(other.address)
        && (resource == null || (other.resource != null && resource.covers(other.resource)));
  }

  @Override
  public boolean mayReach(String target) {
    return address.matchesLabel(target);
  }

  @Override
  public @Nullable String exactName() {
    return address.exactHost();
  }

  @Override
  public String toString() {
    return text;
  }
}
