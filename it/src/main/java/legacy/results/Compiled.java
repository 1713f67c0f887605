package legacy.results;

import java.util.Arrays;

/** Calls Kotlin code, which a test compiles and so cannot name. */
public final class Compiled {
  private Compiled() {}

  public static Object call(String name, String[] arguments) throws ReflectiveOperationException {
    Class<?>[] types = new Class<?>[arguments.length];
    Arrays.fill(types, String.class);
    return Class.forName("bank.Cases").getMethod(name, types).invoke(null, (Object[]) arguments);
  }
}
