package legacy.overload;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A server's capacity: so many pieces of work at once, and the rest in line, oldest first. */
public final class Workers {
  private final Semaphore free;

  public Workers(int count) {
    free = new Semaphore(count, true);
  }

  public void run(Runnable work) {
    free.acquireUninterruptibly();
    try {
      work.run();
    } finally {
      free.release();
    }
  }

  /** Takes some workers away, as soon as they come free. */
  public void withdraw(int count) {
    free.acquireUninterruptibly(count);
  }

  public void restore(int count) {
    free.release(count);
  }

  public int waiting() {
    return free.getQueueLength();
  }

  public static void sleep(long millis) {
    sleepUntil(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis));
  }

  public static void sleepUntil(long nanoTime) {
    while (nanoTime - System.nanoTime() > 0) {
      LockSupport.parkNanos(nanoTime - System.nanoTime());
    }
  }
}
