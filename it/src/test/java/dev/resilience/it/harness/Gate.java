package dev.resilience.it.harness;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Holds replies until the test opens it. It stays open. */
public final class Gate {
  static final int POLL_MILLIS = 10;

  private final CountDownLatch opened = new CountDownLatch(1);

  public void open() {
    opened.countDown();
  }

  boolean isOpen() {
    return opened.getCount() == 0;
  }

  boolean opensSoon() {
    return Io.get(() -> opened.await(POLL_MILLIS, TimeUnit.MILLISECONDS));
  }
}
