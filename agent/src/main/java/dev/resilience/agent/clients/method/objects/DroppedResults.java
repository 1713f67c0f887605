package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.ClassShape;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Closes a method's result that its caller will never see, unless others may be using it. */
public final class DroppedResults {
  /** These have a {@code close} method, but are older than {@link AutoCloseable}. */
  private static final List<String> OLD_CLOSEABLES =
      Arrays.asList(
          "javax.jms.Connection",
          "javax.jms.Session",
          "javax.jms.MessageConsumer",
          "javax.jms.MessageProducer",
          "javax.mail.Service",
          "javax.naming.Context",
          "javax.naming.NamingEnumeration",
          "javax.persistence.EntityManager",
          "javax.ws.rs.core.Response");

  private static final int MAX_MAP_ENTRIES = 10_000;

  private DroppedResults() {}

  private static boolean isCloseable(Object result) {
    return result instanceof AutoCloseable
        || ClassShape.of(result.getClass()).hierarchy().stream()
            .anyMatch(type -> OLD_CLOSEABLES.contains(type.name));
  }

  public static void close(Object result) {
    if (!isCloseable(result)) {
      return;
    }
    ResilienceCall exemption = CallStack.current().beginExemption();
    try {
      Access.lookup()
          .findVirtual(result.getClass(), "close", MethodType.methodType(void.class))
          .invoke(result);
    } catch (Throwable alreadyBroken) {
      // The caller has an outcome of its own to get.
    } finally {
      exemption.left = true;
    }
  }

  /**
   * Whether the method's object or class keeps the result, or the future that gave it: in a field,
   * or in a reference or a map there. Such a result is handed to other callers too.
   */
  public static boolean isKept(
      Class<?> declaring, @Nullable Object receiver, Object result, @Nullable Object future) {
    if (result == receiver || !isCloseable(result)) {
      return result == receiver;
    }
    try {
      Class<?> type = receiver == null ? declaring : receiver.getClass();
      for (; type != null; type = type.getSuperclass()) {
        for (Field field : Privileged.get(type::getDeclaredFields)) {
          Object value = read(field, receiver);
          if (holds(value, result) || (future != null && holds(value, future))) {
            return true;
          }
        }
      }
      return false;
    } catch (Throwable unreadable) {
      return true; // Closing what others use would be worse than a leak.
    }
  }

  private static @Nullable Object read(Field field, @Nullable Object receiver) throws Throwable {
    MethodHandle getter = Access.lookup().unreflectGetter(field);
    if (Modifier.isStatic(field.getModifiers())) {
      return getter.invoke();
    }
    return receiver == null ? null : getter.invoke(receiver);
  }

  private static boolean holds(@Nullable Object value, Object wanted) {
    if (value instanceof AtomicReference) {
      return ((AtomicReference<?>) value).get() == wanted;
    }
    if (value instanceof Map && value.getClass().getName().startsWith("java.")) {
      return ((Map<?, ?>) value).size() > MAX_MAP_ENTRIES
          || ((Map<?, ?>) value).values().stream().anyMatch(each -> each == wanted);
    }
    return value == wanted;
  }
}
