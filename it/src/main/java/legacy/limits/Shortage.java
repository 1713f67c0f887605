package legacy.limits;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Uses up the heap or the stack for a moment, and recovers. */
public final class Shortage {
  private static Object @Nullable [] chain;

  private Shortage() {}

  public static String call() {
    return "ran";
  }

  public static CompletableFuture<String> never() {
    return new CompletableFuture<>();
  }

  /** Keeps the heap full for two seconds, during which a call's timeout is due. */
  public static String fillHeapDuringACall() throws Exception {
    CompletableFuture<String> call = never();
    fillHeap();
    try {
      return call.get(30, TimeUnit.SECONDS);
    } catch (ExecutionException failed) {
      return String.valueOf(failed.getCause());
    }
  }

  public static void fillHeap() throws InterruptedException {
    Thread.sleep(1); // Links the call while there is still room.
    for (int round = 0; round < 4; round++) {
      for (int size = 4096; size > 0; size /= 8) {
        try {
          while (true) {
            Object[] link = new Object[size];
            link[0] = chain;
            chain = link;
          }
        } catch (OutOfMemoryError full) {
          // Smaller pieces may still fit.
        }
      }
      Thread.sleep(500);
    }
    chain = null;
  }

  /** Holds all but so many megabytes of the heap, until {@link #release}. */
  public static void holdAllBut(int megabytes) {
    System.gc();
    Runtime jvm = Runtime.getRuntime();
    long free = jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory();
    chain = new byte[(int) (free >> 16) - 16 * megabytes][1 << 16];
    System.gc();
  }

  public static void release() {
    chain = null;
    System.gc();
  }

  /** Makes its first call with no stack left, and again from each frame on the way back. */
  @SuppressWarnings("InfiniteRecursion")
  public static String callFromAFullStack() {
    try {
      return callFromAFullStack();
    } catch (StackOverflowError full) {
      return call();
    }
  }
}
