package legacy.hosts;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Makes calls on virtual threads, which need Java 21. */
public final class VirtualThreads {
  private static final List<Thread> waiters = new ArrayList<>();

  private VirtualThreads() {}

  public static Object read(int port) throws Throwable {
    return await(() -> Orders.read(port));
  }

  public static Object sleep() throws Throwable {
    return await(VirtualThreads::sleeping);
  }

  public static Object quote() throws Throwable {
    return await(Orders::quote);
  }

  /** Starts threads that stay in each kind of wait. */
  public static synchronized void startWaiters(int ofEachKind) throws ReflectiveOperationException {
    for (int i = 0; i < ofEachKind; i++) {
      waiters.add(start(new FutureTask<>(VirtualThreads::crowded)));
      waiters.add(start(new FutureTask<>(VirtualThreads::limited)));
      waiters.add(start(new FutureTask<>(VirtualThreads::retried)));
      waiters.add(start(new FutureTask<>(VirtualThreads::pooled)));
    }
  }

  public static synchronized long waiting() {
    return waiters.stream().filter(thread -> thread.getState().name().endsWith("WAITING")).count();
  }

  static Object sleeping() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
    return "woke";
  }

  static Object crowded() throws InterruptedException {
    return hang();
  }

  static Object limited() throws InterruptedException {
    return hang();
  }

  static Object pooled() throws InterruptedException {
    return hang();
  }

  @SuppressWarnings("DoNotCallSuggester")
  static Object retried() {
    throw new IllegalStateException();
  }

  private static Object hang() throws InterruptedException {
    new CountDownLatch(1).await();
    return "woke";
  }

  private static Object await(Callable<Object> call) throws Throwable {
    FutureTask<Object> task = new FutureTask<>(call);
    start(task);
    try {
      return task.get();
    } catch (ExecutionException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  private static Thread start(Runnable task) throws ReflectiveOperationException {
    return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
  }
}
