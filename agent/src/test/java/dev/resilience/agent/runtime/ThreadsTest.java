package dev.resilience.agent.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ThreadsTest {
  private final Environment environment = new Environment(Clock.SYSTEM);
  private final Threads threads = environment.threads;
  private final AtomicInteger runs = new AtomicInteger();

  @Test
  void aLastingLoopIsRunAgainUntilItReturns() throws Exception {
    List<Error> errors = List.of(new OutOfMemoryError(), new StackOverflowError());
    Thread thread =
        Threads.lasting(
            "test",
            () -> {
              if (runs.incrementAndGet() <= errors.size()) {
                throw errors.get(runs.get() - 1);
              }
            });

    thread.start();
    thread.join();

    assertThat(runs).hasValue(3);
  }

  @Test
  void aThreadThatTheJvmCannotStartIsStartedOnceItCan() throws Exception {
    AtomicInteger refusals = new AtomicInteger(2);
    Thread thread =
        new Thread(runs::incrementAndGet) {
          @Override
          public synchronized void start() {
            if (refusals.getAndDecrement() > 0) {
              throw new OutOfMemoryError("unable to create native thread");
            }
            super.start();
          }
        };

    Threads.start(thread);
    threads.startMissing();
    assertThat(thread.getState()).isEqualTo(Thread.State.NEW);
    threads.startMissing();
    thread.join();

    assertThat(runs).hasValue(1);
  }

  @Test
  void timersFireInTheirOrderUnlessCancelled() throws Exception {
    BlockingQueue<String> fired = new LinkedBlockingQueue<>();
    Future<?> first = environment.schedule(MILLISECONDS.toNanos(20), () -> fired.add("first"));
    for (int i = 0; i < 5000; i++) {
      environment.schedule(Environment.NEVER, () -> fired.add("cancelled")).cancel(false);
    }
    Future<?> second = environment.schedule(MILLISECONDS.toNanos(40), () -> fired.add("second"));

    first.get();
    second.get();

    assertThat(fired).containsExactly("first", "second");
  }

  @Test
  void aTimerThatFindsTheHeapFullIsRunAgain() throws Exception {
    Runnable task =
        () -> {
          if (runs.incrementAndGet() == 1) {
            throw new OutOfMemoryError();
          }
        };

    environment.schedule(0, task).get();

    assertThat(runs).hasValue(2);
    assertThat(environment.events.faults()).isZero();
  }

  @Test
  void aGroupWhoseTasksHangHoldsItsShareOfThreadsAndDelaysOnlyItself() throws Exception {
    Semaphore begun = new Semaphore(0);
    Semaphore mayEnd = new Semaphore(0);
    for (int i = 0; i < 100; i++) {
      threads
          .group("hanging")
          .execute(
              () -> {
                begun.release();
                mayEnd.acquireUninterruptibly();
                throw new StackOverflowError();
              });
    }
    begun.acquire(Workers.THREADS_FOR_A_GROUP);

    CountDownLatch other = new CountDownLatch(1);
    threads.group("other").execute(other::countDown);
    other.await();
    assertThat(begun.availablePermits()).isZero();

    mayEnd.release(100);
    begun.acquire(100 - Workers.THREADS_FOR_A_GROUP);
  }
}
