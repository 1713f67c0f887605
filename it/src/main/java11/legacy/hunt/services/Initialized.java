package legacy.hunt.services;

/** The pattern of a class with a static initializer. Each INITIALIZE step has a copy. */
public final class Initialized {
  static {
    Services.runInitializer();
  }

  private Initialized() {}
}
