package dev.resilience.it.hunt.generate;

/** How far a scenario's rules may change its calls. */
public enum Strictness {
  /** The limits are tight, and are reached. */
  TIGHT,
  /** The same limits, in shadow mode. */
  SHADOW,
  /** The rules enforce limits that no call reaches. */
  UNREACHED;

  /** Such a scenario has one outcome only, which must be the same without the agent. */
  public boolean changesNothing() {
    return this != TIGHT;
  }
}
