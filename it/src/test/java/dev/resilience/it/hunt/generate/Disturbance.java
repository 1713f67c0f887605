package dev.resilience.it.hunt.generate;

import java.util.List;

/** What happens to the whole JVM while a scenario runs. */
public enum Disturbance {
  NONE,
  RELOAD,
  FREEZE,
  DETACH_AND_ATTACH;

  /** Seeds in one block of this size have the same disturbance, so they can share a JVM. */
  public static final int BLOCK = 200;

  private static final List<Disturbance> CYCLE =
      List.of(NONE, RELOAD, FREEZE, DETACH_AND_ATTACH, NONE, RELOAD, NONE, FREEZE, NONE, RELOAD);

  static Disturbance of(long seed) {
    return CYCLE.get(Math.floorMod(seed / BLOCK, CYCLE.size()));
  }
}
