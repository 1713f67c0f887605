package legacy.hunt.run;

import java.util.concurrent.Callable;

/**
 * Waits for something that a sound run always reaches. It adds up its own sleeps and reads no
 * clock, so time in which the JVM was frozen or starved is left out.
 */
public final class Patience {
  private static final int MILLIS = Integer.getInteger("hunt.patience", 30) * 1000;
  private static final int SHORTEST_NAP_MILLIS = 30;

  /** A pool may test a connection only once it has been idle for half a second. */
  private static final int LONGEST_NAP_MILLIS = 600;

  private Patience() {}

  /** Returns whether the condition came true. */
  public static boolean until(Callable<Boolean> condition) throws Exception {
    for (int slept = 0; slept < MILLIS; ) {
      if (condition.call()) {
        return true;
      }
      int nap = Math.min(SHORTEST_NAP_MILLIS + slept / 2, LONGEST_NAP_MILLIS);
      Thread.sleep(nap);
      slept += nap;
    }
    return condition.call();
  }

  /** Returns whether the thread ended. It gets longer, as it may wait for two conditions. */
  static boolean join(Thread thread) throws InterruptedException {
    for (int waited = 0; waited < 4 * MILLIS && thread.isAlive(); waited += LONGEST_NAP_MILLIS) {
      thread.join(LONGEST_NAP_MILLIS);
    }
    return !thread.isAlive();
  }
}
