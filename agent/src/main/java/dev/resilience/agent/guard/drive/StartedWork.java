package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An async call that was begun inside a call with a deadline. */
interface StartedWork {
  /**
   * Is told that the deadline has passed. Does not block, and returns whether this call was cut
   * short.
   *
   * @param timedOut the guard whose call has run out of time, if that call has one
   */
  boolean expire(@Nullable Guard timedOut);

  /** Has this call taken out of the set if it ends by itself. */
  void leaveWhenDone(Set<StartedWork> calls);
}
