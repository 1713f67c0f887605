package legacy.results;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;

/** Calls a method such as "Rx3.single" on a thread that is named after a rule. */
public final class Results {
  private static final List<String> uncaught = new CopyOnWriteArrayList<>();

  static {
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> uncaught.add(thrown.toString()));
  }

  private Results() {}

  public static String await(String rule, String method, String script) {
    try {
      Object result = call(rule, method, script);
      switch (method.substring(0, 3)) {
        case "Rx1":
          return Rx1.await(result).toString();
        case "Rx2":
          return Rx2.await(result).toString();
        case "Rx3":
          return Rx3.await(result).toString();
        default:
          return Futures.await(method.substring(method.indexOf('.') + 1), result).toString();
      }
    } catch (Exception e) {
      return Script.describe(e);
    }
  }

  /** Makes the call many times without a pause, and returns each different outcome. */
  public static List<String> awaitMany(String rule, String method, String script) {
    List<String> outcomes = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      String outcome = await(rule, method, script);
      if (!outcomes.contains(outcome)) {
        outcomes.add(outcome);
      }
    }
    return outcomes;
  }

  /** Cancels the future once its work has begun. */
  public static boolean cancel(String rule, String method, String script) throws Exception {
    Future<?> future = (Future<?>) call(rule, method, script);
    while (Script.runs(script) == 0) {
      Thread.sleep(5);
    }
    return future.cancel(true) && future.isCancelled() && future.isDone();
  }

  public static List<String> uncaught() {
    return new ArrayList<>(uncaught);
  }

  private static Object call(String rule, String method, String script)
      throws ReflectiveOperationException {
    Thread.currentThread().setName(rule);
    String[] names = method.split("\\.", -1);
    return Class.forName("legacy.results." + names[0])
        .getDeclaredMethod(names[1], String.class)
        .invoke(null, script);
  }
}
