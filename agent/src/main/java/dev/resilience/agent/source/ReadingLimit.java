package dev.resilience.agent.source;

import dev.resilience.agent.runtime.HeapBudget;

/** How many bytes of the application's heap the reading of a rules file may take. */
public final class ReadingLimit {
  private ReadingLimit() {}

  /** The limit while the heap has room. */
  public static long highest() {
    return Runtime.getRuntime().maxMemory() / 4;
  }

  /**
   * The limit at this moment, which is half of the free heap if that is less. Garbage counts as
   * used, so there is a floor, under which an ordinary file is always read.
   */
  public static long now() {
    return Math.max(highest() / 8, Math.min(highest(), HeapBudget.freeHeap() / 2));
  }
}
