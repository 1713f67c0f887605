package legacy.hunt.model;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts how often each step's fault has struck. Unlike the rest of the model, it is not sent. */
public final class Strikes {
  private final Map<Integer, Integer> counts = new ConcurrentHashMap<>();
  private volatile boolean ended;

  /** The fault that strikes this time, which is none once it has struck often enough. */
  public Fault next(Step step) {
    return !ended && counts.merge(step.id, 1, Integer::sum) <= step.times ? step.fault : Fault.NONE;
  }

  public void end() {
    ended = true;
  }
}
