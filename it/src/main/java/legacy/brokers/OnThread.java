package legacy.brokers;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Calls a static method under a thread name, by which a test chooses among its rules. */
public final class OnThread {
  private OnThread() {}

  public static @Nullable Object call(String thread, String type, String name, List<?> arguments)
      throws Throwable {
    Thread.currentThread().setName(thread);
    for (Method method : Class.forName(type).getMethods()) {
      if (method.getName().equals(name)) {
        try {
          return method.invoke(null, arguments.toArray());
        } catch (InvocationTargetException wrapper) {
          throw Objects.requireNonNull(wrapper.getCause());
        }
      }
    }
    throw new NoSuchMethodException(name);
  }
}
