package dev.resilience.agent.clients.method.select;

import dev.resilience.agent.clients.method.objects.ByName;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.PerClass;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Knows the method of a proxy that only hands an {@code @Async} call to another thread. The bean's
 * own method is guarded there, and a guard on both would take two permits and multiply retries.
 */
public final class AsyncProxy {

  /** Spring's proxy of an interface tells the class of its bean through this method. */
  private final @Nullable Method targetClass;

  /** Whether the method is asynchronous in a class of beans. */
  private final ClassValue<Boolean> isAsync;

  private AsyncProxy(Class<?> proxy, MethodShape method) {
    isAsync = new PerClass<>(bean -> isAsyncIn(ClassShape.of(bean), method));
    targetClass =
        Proxy.isProxyClass(proxy) ? ByName.getter(proxy, "getTargetClass").orElse(null) : null;
  }

  /** Returns null for a method that cannot be one. */
  public static @Nullable AsyncProxy ifPossible(Class<?> declaring, MethodShape method) {
    if (declaring.isInterface() || !ClassShape.isGenerated(declaring.getName())) {
      return null;
    }
    AsyncProxy proxy = new AsyncProxy(declaring, method);
    return proxy.targetClass != null || proxy.isAsync.get(declaring.getSuperclass()) ? proxy : null;
  }

  /** Whether this proxy hands the call over. */
  public boolean handsOver(@Nullable Object proxy) {
    if (targetClass == null) {
      return true;
    }
    CallStack stack = CallStack.beginOwnCalls();
    try {
      Object bean = targetClass.invoke(proxy);
      return bean instanceof Class && isAsync.get((Class<?>) bean);
    } catch (ReflectiveOperationException | IllegalArgumentException isNotSprings) {
      return false;
    } finally {
      stack.endOwnCalls();
    }
  }

  private static boolean isAsyncIn(ClassShape bean, MethodShape method) {
    return !bean.isJdk()
        && bean.hierarchy().stream()
            .flatMap(type -> type.methods().stream())
            .anyMatch(own -> own.isWeavable() && own.overrides(method))
        && ProxyAnnotations.makeAsync(bean, method);
  }
}
