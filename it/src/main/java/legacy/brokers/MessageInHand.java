package legacy.brokers;

import java.util.concurrent.Semaphore;

/** Lets a test freeze the broker between a consumer's taking a message and its sending that on. */
public final class MessageInHand {
  private static final Semaphore TAKEN = new Semaphore(0);
  private static final Semaphore GO_ON = new Semaphore(0);

  private MessageInHand() {}

  /** Waits for {@link #goOn}, and then puts the thread under the rule of this name. */
  static void hold(String rule) throws InterruptedException {
    TAKEN.release();
    GO_ON.acquire();
    Thread.currentThread().setName(rule);
  }

  public static void awaitTaken() throws InterruptedException {
    TAKEN.acquire();
  }

  public static void goOn() {
    GO_ON.release();
  }
}
