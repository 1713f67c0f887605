package legacy.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;

/** Holds many virtual threads inside one method. Needs Java 21. */
public final class InFlight {
  private final CountDownLatch arrived;
  private final CountDownLatch release = new CountDownLatch(1);
  private final CountDownLatch returned;

  private InFlight(int calls) {
    arrived = new CountDownLatch(calls);
    returned = new CountDownLatch(calls);
  }

  /**
   * Returns the nanoseconds to get all calls in and out, the live heap while they are held, and the
   * share of a core that the watchdog takes then. A call that fails leaves this waiting.
   */
  public static double[] hold(int calls, int millis) throws Exception {
    InFlight flight = new InFlight(calls);
    Method startVirtual = Thread.class.getMethod("startVirtualThread", Runnable.class);
    long start = System.nanoTime();
    for (int i = 0; i < calls; i++) {
      startVirtual.invoke(null, (Runnable) flight::call);
    }
    flight.arrived.await();
    long nanos = System.nanoTime() - start;

    System.gc();
    long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    double watchdog = watchdogShare(millis);

    start = System.nanoTime();
    flight.release.countDown();
    flight.returned.await();
    return new double[] {(double) (nanos + System.nanoTime() - start), (double) heap, watchdog};
  }

  /** Not a number if there is no watchdog. */
  private static double watchdogShare(int millis) throws InterruptedException {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("resilience-watchdog")) {
        long cpu = threads.getThreadCpuTime(thread.getId());
        long start = System.nanoTime();
        Thread.sleep(millis);
        return (threads.getThreadCpuTime(thread.getId()) - cpu)
            / (double) (System.nanoTime() - start);
      }
    }
    return Double.NaN;
  }

  private void call() {
    try {
      await();
      returned.countDown();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private void await() throws InterruptedException {
    arrived.countDown();
    release.await();
  }
}
