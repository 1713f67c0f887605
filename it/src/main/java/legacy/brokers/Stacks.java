package legacy.brokers;

import java.util.Arrays;

/** Tells a test where the application's threads are. */
final class Stacks {
  private Stacks() {}

  /** Says whether some thread waits inside a method of this name. */
  static boolean waitIn(String method) {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> thread.getKey().getState() != Thread.State.RUNNABLE)
        .flatMap(thread -> Arrays.stream(thread.getValue()))
        .anyMatch(frame -> frame.getMethodName().equals(method));
  }
}
