package dev.resilience.it.harness;

import java.util.concurrent.Callable;

/** Keeps checked exceptions out of the harness's methods, so they can initialise static fields. */
final class Io {
  interface Action {
    void run() throws Exception;
  }

  private Io() {}

  static <T> T get(Callable<T> action) {
    try {
      return action.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  static void run(Action action) {
    get(
        () -> {
          action.run();
          return true;
        });
  }

  static Thread inBackground(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
