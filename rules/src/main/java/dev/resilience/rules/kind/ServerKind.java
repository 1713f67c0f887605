package dev.resilience.rules.kind;

/** Describes a kind whose patterns are {@code host[:port]}, with nothing after the port. */
class ServerKind extends ResourceKind {
  ServerKind(String key, int defaultPort, String syntax, String meaning) {
    super(key, defaultPort, syntax, meaning);
  }

  @Override
  public final AddressPattern parse(String text) {
    AddressPattern pattern = super.parse(text);
    if (text.indexOf('/') >= 0) {
      throw new IllegalArgumentException("write only a host, or a host and a port");
    }
    return pattern;
  }
}
