package dev.resilience.it.bench;

import java.util.function.Supplier;

/** The work in every per-call benchmark: next to none, so that what is measured is the guard. */
public class Prices {
  private volatile boolean failing;

  public String quote(String product) {
    if (failing) {
      throw new IllegalStateException();
    }
    return product;
  }

  void fail(boolean on) {
    failing = on;
  }

  /** Fails unless calls through this end in a rejection of that class, once enough have failed. */
  void openBreaker(Supplier<String> call, String rejection) {
    fail(true);
    for (int i = 0; i < 100; i++) {
      try {
        String unused = call.get();
      } catch (RuntimeException e) {
        if (e.getClass().getSimpleName().equals(rejection) && e.getStackTrace().length > 0) {
          fail(false);
          return;
        }
      }
    }
    throw new AssertionError("the breaker did not open");
  }
}
