package dev.resilience.agent.runtime;

import java.util.Collections;
import java.util.Map;

/** How many requests each rule's {@code queue} fallback has on disk, as last counted. */
public final class Backlogs {
  private volatile Map<String, Depth> byRule = Collections.emptyMap();

  /** One rule's requests, whichever JVM stored them. */
  public static final class Depth {
    public final int waiting;
    public final int setAside;

    public Depth(int waiting, int setAside) {
      this.waiting = waiting;
      this.setAside = setAside;
    }
  }

  /** By name, for each rule that has a queue. Reading it touches no disk. */
  public Map<String, Depth> byRule() {
    return byRule;
  }

  public void publish(Map<String, Depth> counted) {
    byRule = Collections.unmodifiableMap(counted);
  }
}
