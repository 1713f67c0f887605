package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.agent.spi.CallStack;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs one delivery loop's deliveries, each on a thread of its own. Whatever a delivery throws, its
 * end is reported without allocating. Only the delivery loop's thread calls this class.
 */
final class Senders {
  private static final long PLAIN_BUFFER_BYTES = 32 << 10;
  private static final long TLS_BUFFER_BYTES = 96 << 10;

  /** This bounds the buffers of all deliveries in the JVM, and keeps their threads to 1,024. */
  private static final long MOST_BYTES =
      Math.min(HeapBudget.BODIES.bytes, 1024 * PLAIN_BUFFER_BYTES);

  private static final AtomicLong BYTES_IN_USE = new AtomicLong();

  private final Environment environment;
  private final Executor threads;
  private final List<Task> tasks = new ArrayList<>(Pace.MOST_AT_ONCE);

  private final class Task implements Runnable {
    final Delivery delivery;
    final long bytes;
    final Thread loop = Thread.currentThread();
    final AtomicBoolean begun = new AtomicBoolean();
    volatile boolean ended;

    Task(Delivery delivery) {
      this.delivery = delivery;
      this.bytes = bytesFor(delivery.request);
    }

    @Override
    public void run() {
      if (!begun.compareAndSet(false, true)) {
        return;
      }
      try {
        CallStack stack = CallStack.beginOwnCalls();
        try {
          delivery.run();
        } finally {
          stack.endOwnCalls();
        }
      } catch (Throwable fault) {
        environment.events.fault("the delivery of a queued request", fault);
      } finally {
        BYTES_IN_USE.addAndGet(-bytes);
        ended = true;
        LockSupport.unpark(loop);
      }
    }
  }

  Senders(Environment environment, String targetKey) {
    this.environment = environment;
    this.threads =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            work -> Threads.create("queue-sender-" + targetKey, environment.contained(work)));
  }

  private static long bytesFor(StoredRequest request) {
    return (request.isSecure() ? TLS_BUFFER_BYTES : PLAIN_BUFFER_BYTES) + 2 * request.heapBytes();
  }

  int inFlight() {
    return tasks.size();
  }

  /** Each delivery loop may have one delivery in flight, whatever the others use. */
  boolean hasRoomFor(StoredRequest request) {
    return tasks.isEmpty() || BYTES_IN_USE.get() + bytesFor(request) <= MOST_BYTES;
  }

  void start(Delivery delivery) {
    Task task = new Task(delivery);
    tasks.add(task);
    BYTES_IN_USE.addAndGet(task.bytes);
    try {
      threads.execute(task);
    } catch (Throwable noThread) {
      task.run(); // The loop then delivers by itself.
    }
  }

  /** Takes a delivery that has ended out of those in flight; null if there is none. */
  @Nullable Delivery pollEnded() {
    int index = indexOfEnded();
    return index < 0 ? null : tasks.remove(index).delivery;
  }

  private int indexOfEnded() {
    for (int i = 0; i < tasks.size(); i++) {
      if (tasks.get(i).ended) {
        return i;
      }
    }
    return -1;
  }

  /** Waits until a delivery has ended, or for this long at most. */
  void awaitAny(long nanos) {
    if (indexOfEnded() < 0) {
      Threads.pause(nanos);
    }
  }

  /** Waits until all deliveries have ended. */
  void awaitAll() {
    for (int i = 0; i < tasks.size(); i++) {
      while (!tasks.get(i).ended) {
        Threads.pause(100_000_000);
      }
    }
  }
}
