package dev.resilience.rules.kind;

import dev.resilience.rules.schema.Setting;

/**
 * Describes a kind whose patterns are {@code host[:port][/resource]}, and whose calls stay on their
 * callers' threads. A resource is a database, a topic, a destination or an exchange.
 */
class ResourceKind extends Kind<AddressPattern> {
  ResourceKind(String key, int defaultPort, String syntax, String meaning, Setting<?>... taken) {
    super(key, defaultPort, syntax, meaning);
    refusesThreadPools();
    takes(taken);
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
