package legacy.safety;

import java.util.concurrent.locks.ReentrantLock;

/** Methods for a thread pool that take a lock which their caller may have. */
public final class Locking {
  private final ReentrantLock lock = new ReentrantLock();
  private final Object monitor = new Object();

  private Locking() {}

  /** Locks that no field of the method's class or arguments shows. */
  private static final class Elsewhere {
    static final ReentrantLock LOCK = new ReentrantLock();
    static final Object MONITOR = new Object();
  }

  /** Calls the method while it has the named lock, and returns whether that ran on this thread. */
  public static boolean staysWhileHolding(String which) {
    Locking locking = new Locking();
    Object monitor =
        which.equals("receiver") ? locking : which.equals("field") ? locking.monitor : new Object();
    ReentrantLock lock = which.equals("lock") ? locking.lock : new ReentrantLock();
    lock.lock();
    try {
      synchronized (monitor) {
        return locking.pooledNear() == Thread.currentThread();
      }
    } finally {
      lock.unlock();
    }
  }

  Thread pooledNear() {
    return Thread.currentThread();
  }

  public static String holdingFar(String which) {
    Elsewhere.LOCK.lock();
    try {
      synchronized (Elsewhere.MONITOR) {
        return which.equals("Lock") ? pooledFarLock() : pooledFarMonitor();
      }
    } finally {
      Elsewhere.LOCK.unlock();
    }
  }

  static String pooledFarLock() {
    Elsewhere.LOCK.lock();
    try {
      return "entered";
    } finally {
      Elsewhere.LOCK.unlock();
    }
  }

  static String pooledFarMonitor() {
    synchronized (Elsewhere.MONITOR) {
      return "entered";
    }
  }

  public static boolean acquiresOnItsOwnThread() {
    return acquire() == Thread.currentThread();
  }

  static Thread acquire() {
    return Thread.currentThread();
  }
}
