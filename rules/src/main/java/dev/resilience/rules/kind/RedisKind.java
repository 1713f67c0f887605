package dev.resilience.rules.kind;

/** Describes {@code redis} rules. */
public final class RedisKind extends Kind<AddressPattern> {
  RedisKind() {
    super(
        "redis",
        6379,
        "a Redis pattern",
        "Selects Redis commands, as in cache.internal/product:*.");
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
