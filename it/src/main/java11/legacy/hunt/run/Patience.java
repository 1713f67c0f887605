package legacy.hunt.run;

import java.util.concurrent.Callable;

/**
 * Waits for something that a sound run always reaches. It counts its own short sleeps and reads no
 * clock, so it waits longer on a busy machine, and time in which the JVM was frozen is left out.
 */
public final class Patience {
  private static final int NAP_MILLIS = 20;
  private static final int NAPS = Integer.getInteger("hunt.patience", 30) * 1000 / NAP_MILLIS;

  /** A pool may test a connection only once it has been idle for half a second. */
  private static final int MOST_NAPS_BETWEEN_LOOKS = 32;

  private Patience() {}

  /** Returns whether the condition came true. */
  public static boolean until(Callable<Boolean> condition) throws Exception {
    int nextLook = 0;
    for (int naps = 0; naps < NAPS; naps++) {
      if (naps == nextLook) {
        if (condition.call()) {
          return true;
        }
        nextLook += Math.min(naps / 2 + 1, MOST_NAPS_BETWEEN_LOOKS);
      }
      Thread.sleep(NAP_MILLIS);
    }
    return condition.call();
  }

  /** Returns whether the thread ended. It gets longer, as it may wait for two conditions. */
  static boolean join(Thread thread) throws InterruptedException {
    for (int naps = 0; naps < 3 * NAPS && thread.isAlive(); naps += 5) {
      thread.join(5 * NAP_MILLIS);
    }
    return !thread.isAlive();
  }
}
