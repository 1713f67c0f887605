package dev.resilience.agent.guard.drive;

import java.util.Set;

/** An async call that was begun inside a call with a deadline. */
interface Started {
  /** That deadline has passed. Does not block, and returns whether this call was cut short. */
  boolean expire();

  /** Has this call taken out of the set if it ends by itself. */
  void leaveWhenDone(Set<Started> calls);
}
