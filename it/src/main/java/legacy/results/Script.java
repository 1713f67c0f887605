package legacy.results;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Work whose runs go as a text says. In {@code "name:fail,hang,ok"} the first run throws, the
 * second hangs until it is released, and all later ones return "ok".
 */
public final class Script {
  private static final Map<String, Script> ALL = new ConcurrentHashMap<>();

  private final String[] steps;
  private final AtomicInteger runs = new AtomicInteger();
  private final AtomicInteger interrupts = new AtomicInteger();
  private final CountDownLatch released = new CountDownLatch(1);

  private Script(String text) {
    steps = text.substring(text.indexOf(':') + 1).split(",", -1);
  }

  private static Script of(String text) {
    return ALL.computeIfAbsent(text, Script::new);
  }

  /** Counts a run, and returns its step. */
  public static String next(String text) {
    Script script = of(text);
    return script.steps[Math.min(script.runs.getAndIncrement(), script.steps.length - 1)];
  }

  public static String run(String text) throws IOException, InterruptedException {
    String step = next(text);
    if (step.equals("fail")) {
      throw new IOException("down");
    }
    try {
      if (step.equals("hang")) {
        of(text).released.await();
      }
    } catch (InterruptedException e) {
      of(text).interrupts.incrementAndGet();
      throw e;
    }
    return step;
  }

  public static int runs(String text) {
    return of(text).runs.get();
  }

  public static int interrupts(String text) {
    return of(text).interrupts.get();
  }

  public static void release(String text) {
    of(text).released.countDown();
  }

  /** Names how a call failed: by the agent's doing, or else by the innermost message. */
  public static String describe(Throwable thrown) {
    String message = "";
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      message = String.valueOf(cause.getMessage());
      if (message.contains("rejected the call") || message.contains("timeout of")) {
        return message.contains("rejected the call") ? "rejected" : "timed out";
      }
    }
    return "failed: " + message;
  }
}
