package dev.resilience.it.bench;

import java.util.function.Supplier;

/** The work in every per-call benchmark: next to none, so that what is measured is the guard. */
public class Prices {
  private volatile Runnable trouble;

  public String quote(String product) {
    if (trouble != null) {
      trouble.run();
    }
    return product;
  }

  /** One call that keeps its processor for so long. */
  void quoteSlowly(long nanos) {
    trouble =
        () -> {
          long start = System.nanoTime();
          while (System.nanoTime() - start < nanos) {
            Thread.onSpinWait();
          }
        };
    quote("tea");
    trouble = null;
  }

  /** Fails unless calls through this end in a rejection of that class, once enough have failed. */
  void openBreaker(Supplier<String> call, String rejection) {
    trouble =
        () -> {
          throw new IllegalStateException();
        };
    for (int i = 0; i < 100; i++) {
      try {
        String unused = call.get();
      } catch (RuntimeException e) {
        if (e.getClass().getSimpleName().equals(rejection) && e.getStackTrace().length > 0) {
          trouble = null;
          return;
        }
      }
    }
    throw new AssertionError("the breaker did not open");
  }
}
