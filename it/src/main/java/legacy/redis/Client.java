package legacy.redis;

import java.beans.Expression;
import org.jspecify.annotations.Nullable;

/** One way to use a Redis library. Methods go by name, since their types differ by version. */
interface Client extends AutoCloseable {
  /** Calls the library's method for a command, and waits for its reply. */
  @Nullable Object call(String method, Object... arguments) throws Exception;

  @SuppressWarnings("NullAway") // A reply may be null, and a caller that goes on with it knows.
  static Object invoke(Object target, String method, Object... arguments) throws Exception {
    return new Expression(target, method, arguments).getValue();
  }
}
