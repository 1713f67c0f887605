package dev.resilience.agent.clients.method;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.method.objects.ByName;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.MapPerClass;
import dev.resilience.rules.FailedResult;
import dev.resilience.rules.Rule;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Return values that a rule calls failures, for code that swallows its errors. */
final class FailedResults {
  private static final ClassValue<Map<String, Optional<Method>>> GETTERS = new MapPerClass<>();

  private FailedResults() {}

  static boolean include(Rule rule, @Nullable Object result, Events events) {
    for (FailedResult failed : rule.failures.failedResults) {
      if (failed.getter == null) {
        if (equal(failed.value, result)) {
          return true;
        }
      } else if (result != null) {
        Method getter = find(result.getClass(), failed.getter);
        if (getter == null) {
          events.warnOfNoEffect(
              rule,
              "failedResults has no effect on a "
                  + result.getClass().getName()
                  + ", which has no method "
                  + failed.getter
                  + "()");
        } else if (gives(getter, result, failed.value)) {
          return true;
        }
      }
    }
    return false;
  }

  private static @Nullable Method find(Class<?> type, String name) {
    return GETTERS.get(type).computeIfAbsent(name, key -> ByName.getter(type, key)).orElse(null);
  }

  private static boolean gives(Method getter, Object result, @Nullable Object wanted) {
    CallStack stack = CallStack.beginOwnCalls();
    try {
      return equal(wanted, Access.lookup().unreflect(getter).invoke(result));
    } catch (Throwable thrownByGetter) {
      return false; // The caller can find that out for itself.
    } finally {
      stack.endOwnCalls();
    }
  }

  private static boolean equal(@Nullable Object wanted, @Nullable Object actual) {
    if (wanted == null || actual == null) {
      return wanted == actual;
    }
    if (wanted instanceof BigDecimal && actual instanceof Number) {
      return Double.isFinite(((Number) actual).doubleValue())
          && decimal((Number) actual).compareTo((BigDecimal) wanted) == 0;
    }
    if (actual instanceof Enum) {
      return wanted.equals(((Enum<?>) actual).name());
    }
    return (actual instanceof CharSequence || actual instanceof Character)
        ? wanted.toString().equals(actual.toString())
        : wanted.equals(actual);
  }

  private static BigDecimal decimal(Number number) {
    try {
      return new BigDecimal(number.toString());
    } catch (NumberFormatException hasAnotherText) { // A fraction prints itself as "1 / 2".
      return BigDecimal.valueOf(number.doubleValue());
    }
  }
}
