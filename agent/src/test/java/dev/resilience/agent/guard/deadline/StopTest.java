package dev.resilience.agent.guard.deadline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.Stoppable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** A stop looks where a thread is and then acts, and the thread may move on in between. */
class StopTest {
  private static final SocketSlot SLOT = new SocketSlot();
  private static final FakeSocket SOCKET = new FakeSocket();
  private static final CompletableFuture<Void> ON_SOCKET = new CompletableFuture<>();
  private static final CompletableFuture<Void> ANSWER = new CompletableFuture<>();
  private static final CompletableFuture<Void> IN_INITIALIZER = new CompletableFuture<>();
  private static final CountDownLatch INITIALIZER_MAY_END = new CountDownLatch(1);

  @Test
  void sparesASocketThatTheThreadHasEnteredInAnInitializerSinceItWasLookedAt() {
    CompletableFuture<Void> lookedAt = new CompletableFuture<>();
    CompletableFuture<Boolean> toldOfClosing = new CompletableFuture<>();
    Thread thread =
        new Thread(
            () -> {
              lookedAt.join();
              toldOfClosing.complete(ReadsWhileInitialized.WAS_CLOSED);
            });
    thread.start();
    Stoppable work =
        new PlainWork() {
          /** The stop asks for this just after it has looked at the thread. */
          @Override
          public Abort abort() {
            lookedAt.complete(null);
            ON_SOCKET.join();
            return null;
          }
        };

    new Stop(thread, SLOT, work, new IdleTarget()).escalate(new Environment(Clock.SYSTEM), 0);
    ANSWER.complete(null);

    assertThat(SOCKET.isClosed).isFalse();
    assertThat(toldOfClosing.join()).isFalse();
  }

  @Test
  void sparesAWaitThatTheThreadHasBegunInAnInitializerSinceItWasLookedAt() throws Exception {
    CountDownLatch answered = new CountDownLatch(1);
    FutureTask<Boolean> call =
        new FutureTask<>(
            () -> {
              answered.await();
              return WaitsWhileInitialized.WAS_INTERRUPTED;
            });
    Thread thread = new Thread(call);
    thread.start();
    awaitWaiting(thread);
    Stop.Target target =
        new IdleTarget() {
          /** The stop asks this between its look at the thread and its interrupt. */
          @Override
          public boolean allowsInterrupt(long now) {
            answered.countDown();
            IN_INITIALIZER.join();
            awaitWaiting(thread);
            return true;
          }
        };

    new Stop(thread, new SocketSlot(), new PlainWork(), target)
        .escalate(new Environment(Clock.SYSTEM), 0);
    INITIALIZER_MAY_END.countDown();

    assertThat(call.get()).isFalse();
  }

  private static void awaitWaiting(Thread thread) {
    while (!ThreadPosition.waits(thread)) {
      LockSupport.parkNanos(100_000);
    }
  }

  private static final class WaitsWhileInitialized {
    static final boolean WAS_INTERRUPTED = await();

    private static boolean await() {
      IN_INITIALIZER.complete(null);
      try {
        INITIALIZER_MAY_END.await();
        return Thread.interrupted();
      } catch (InterruptedException e) {
        return true;
      }
    }
  }

  private static class PlainWork extends Stoppable {
    @Override
    public Throwable timeout(String message, Throwable cause) {
      return new IllegalStateException(message);
    }
  }

  private static final class ReadsWhileInitialized {
    static final boolean WAS_CLOSED = read();

    private static boolean read() {
      SLOT.enter(SOCKET);
      ON_SOCKET.complete(null);
      ANSWER.join();
      return SLOT.leave();
    }
  }

  private static final class FakeSocket implements BlockedSocket {
    volatile boolean isClosed;

    @Override
    public Object address() {
      return "peer";
    }

    @Override
    public int localPort() {
      return 0;
    }

    @Override
    public void close() {
      isClosed = true;
    }
  }

  private static class IdleTarget implements Stop.Target {
    @Override
    public void beforeDisturbing(long now) {}

    @Override
    public boolean cancelStartedCalls(long now) {
      return false;
    }

    @Override
    public boolean allowsInterrupt(long now) {
      return false;
    }
  }
}
