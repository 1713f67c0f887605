package legacy.results;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Futures of the application's own classes, which neither extend the JDK's nor call back. */
public final class Replies {
  private static final ThreadLocal<String> USER = ThreadLocal.withInitial(() -> "nobody");

  private Replies() {}

  /** Its get only waits and reads. */
  static class Latched implements Future<String> {
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile String value = "";
    private volatile @Nullable Exception failure;

    void run(String script) {
      try {
        value = Script.run(script);
      } catch (IOException | InterruptedException e) {
        failure = e;
      }
      ended.countDown();
    }

    @Override
    public String get() throws InterruptedException, ExecutionException {
      ended.await();
      if (failure != null) {
        throw new ExecutionException("no reply: " + failure.getMessage(), failure);
      }
      return value;
    }

    @Override
    public String get(long timeout, TimeUnit unit)
        throws InterruptedException, ExecutionException, TimeoutException {
      if (!ended.await(timeout, unit)) {
        throw new TimeoutException();
      }
      return get();
    }

    @Override
    public boolean isDone() {
      return ended.getCount() == 0;
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
      return false;
    }

    @Override
    public boolean isCancelled() {
      return false;
    }
  }

  /** Each get takes the next step of a script, as one that reads from a connection would. */
  static final class Reading extends Latched {
    private final String script;

    Reading(String script) {
      this.script = script;
    }

    @Override
    public String get() throws InterruptedException {
      String step = Script.next(script);
      if (step.equals("hang")) {
        new CountDownLatch(1).await();
      }
      run("arrival:ok");
      if (step.equals("fail")) {
        throw new IllegalStateException("garbled");
      }
      return step + " for " + USER.get();
    }
  }

  static Future<String> reading(String script, boolean hasArrived) {
    Reading reply = new Reading(script);
    if (hasArrived) {
      reply.run("arrival:ok");
    }
    return reply;
  }

  /**
   * Gets a reply, on a thread that is named after a rule.
   *
   * @param when "arrived", "pending", or "polled" for a caller who first asks whether it is done
   */
  public static String read(String rule, String script, String when) throws Exception {
    Thread.currentThread().setName(rule);
    USER.set("ann");
    Future<String> reply = reading(script, !when.equals("pending"));
    while (when.equals("polled") && !reply.isDone()) {
      Thread.sleep(1);
    }
    try {
      return reply.get();
    } catch (IllegalStateException e) {
      return "threw " + e.getMessage();
    } catch (ExecutionException e) {
      return Script.describe(e);
    }
  }
}
