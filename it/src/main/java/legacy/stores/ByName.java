package legacy.stores;

import java.beans.Expression;
import org.jspecify.annotations.Nullable;

/** Calls a library that the application is not compiled against. */
final class ByName {
  private ByName() {}

  /** A class as the target stands for its static methods, and "new" for its constructors. */
  static Object call(Object target, String method, @Nullable Object... arguments) throws Exception {
    return new Expression(target, method, arguments).getValue();
  }
}
