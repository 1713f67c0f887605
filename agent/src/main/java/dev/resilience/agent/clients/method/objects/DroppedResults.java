package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.ClassShape;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Releases a method's result that its caller will never see, unless others may be using it. */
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

  private DroppedResults() {}

  private static boolean isCloseable(Object result) {
    return result instanceof AutoCloseable
        || ClassShape.of(result.getClass()).hierarchy().stream()
            .anyMatch(type -> OLD_CLOSEABLES.contains(type.name));
  }

  /** Gives the result back to the pool that has just lent it, or else closes it if it can be. */
  public static void release(Object result) {
    Object pool = ObjectPools.lenderOf(result);
    if (pool == null && !isCloseable(result)) {
      return;
    }
    ResilienceCall exemption = CallStack.current().beginExemption();
    try {
      MethodType action = MethodType.methodType(void.class);
      if (pool == null) {
        Access.lookup().bind(result, "close", action).invoke();
      } else {
        Access.lookup()
            .bind(pool, "returnObject", action.appendParameterTypes(Object.class))
            .invoke(result);
      }
    } catch (Throwable alreadyBroken) {
      // The caller has an outcome of its own to get.
    } finally {
      exemption.left = true;
    }
  }

  /** Whether the application hands a result that {@link #release} would act on to others too. */
  public static boolean isShared(
      Class<?> declaring, @Nullable Object receiver, Object result, @Nullable Object future) {
    return result == receiver
        || ((isCloseable(result) || ObjectPools.lenderOf(result) != null)
            && KeptResults.include(declaring, receiver, result, future));
  }
}
