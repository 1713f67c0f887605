package dev.resilience.rules.kind;

/** Describes {@code mongodb} rules. */
public final class MongodbKind extends Kind<AddressPattern> {
  MongodbKind() {
    super(
        "mongodb",
        27017,
        "a MongoDB pattern",
        "Selects MongoDB operations, as in mongo.internal/shop.");
    refusesThreadPools();
  }

  @Override
  public AddressPattern parse(String text) {
    return AddressPattern.parse(text);
  }
}
