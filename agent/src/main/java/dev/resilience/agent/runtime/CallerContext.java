package dev.resilience.agent.runtime;

import dev.resilience.agent.boot.Privileged;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a call takes along to another thread: the context class loader, the log's MDC, and its
 * permissions.
 */
public final class CallerContext {
  /** Class, then its static methods to copy the context, put one entry, and clear it. */
  private static final String[][] LOG_CONTEXTS = {
    {"org.slf4j.MDC", "getCopyOfContextMap", "put", "clear"},
    {"org.apache.logging.log4j.ThreadContext", "getContext", "put", "clearMap"},
    {"org.apache.log4j.MDC", "getContext", "put", "clear"}
  };

  /** Kept with the woven class, so that it goes when that class's loader does. */
  private static final ClassValue<List<Method[]>> VISIBLE =
      new ClassValue<List<Method[]>>() {
        @Override
        protected List<Method[]> computeValue(Class<?> type) {
          List<Method[]> found = new ArrayList<>();
          for (String[] names : LOG_CONTEXTS) {
            try {
              Class<?> context = Class.forName(names[0], false, type.getClassLoader());
              Class<?> value =
                  names[0].equals("org.apache.log4j.MDC") ? Object.class : String.class;
              found.add(
                  new Method[] {
                    context.getMethod(names[1]),
                    context.getMethod(names[2], String.class, value),
                    context.getMethod(names[3])
                  });
            } catch (ReflectiveOperationException | LinkageError absent) {
              // The application does not use this one.
            }
          }
          return found;
        }
      };

  private final @Nullable ClassLoader loader =
      Privileged.get(Thread.currentThread()::getContextClassLoader);
  private final @Nullable Object permissions = Privileged.limits();
  private final IdentityHashMap<Method[], Map<?, ?>> logContexts = new IdentityHashMap<>(4);

  /** Takes the current thread's, as far as the woven class can see it. */
  public CallerContext(Class<?> woven) {
    for (Method[] api : Privileged.get(() -> VISIBLE.get(woven))) {
      Map<?, ?> entries = (Map<?, ?>) invoke(api[0]);
      logContexts.put(api, entries == null ? Collections.emptyMap() : new HashMap<>(entries));
    }
  }

  /** Wraps a task for one of the agent's threads, which has no context of its own to lose. */
  public Runnable around(Runnable task) {
    return () -> {
      Thread thread = Thread.currentThread();
      ClassLoader own = thread.getContextClassLoader();
      thread.setContextClassLoader(loader);
      try {
        logContexts.forEach(
            (api, entries) -> entries.forEach((key, value) -> invoke(api[1], key, value)));
        Privileged.runWithin(permissions, task);
      } finally {
        logContexts.keySet().forEach(api -> invoke(api[2]));
        thread.setContextClassLoader(own);
      }
    };
  }

  private static @Nullable Object invoke(Method method, Object... arguments) {
    try {
      return method.invoke(null, arguments);
    } catch (ReflectiveOperationException brokenLogging) {
      return null; // The call matters more than its log context.
    }
  }
}
