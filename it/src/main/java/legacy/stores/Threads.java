package legacy.stores;

import java.beans.Expression;
import java.util.Arrays;

/** Lets a test name the thread of a call, and see where calls are. */
public final class Threads {
  private Threads() {}

  public static Object callAs(String thread, String type, String method, Object[] arguments)
      throws Exception {
    Thread.currentThread().setName(thread);
    return call(type, method, arguments);
  }

  /** A method rule may name this. */
  static Object call(String type, String method, Object[] arguments) throws Exception {
    return new Expression(Class.forName(type), method, arguments).getValue();
  }

  public static long countIn(String method) {
    return Thread.getAllStackTraces().values().stream()
        .filter(
            stack -> Arrays.stream(stack).anyMatch(frame -> frame.getMethodName().equals(method)))
        .count();
  }
}
