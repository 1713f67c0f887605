package dev.resilience.rules.schema;

/** The keys of {@code shed}. */
public final class ShedKeys {
  public static final Section KEYS = new Section();

  public static final Setting<Double> CPU =
      KEYS.add(
          Setting.percent(
              "cpu",
              90,
              1,
              "The share of its processors that the process may use before calls are turned away."));

  private ShedKeys() {}
}
