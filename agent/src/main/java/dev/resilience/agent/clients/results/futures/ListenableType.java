package dev.resilience.agent.clients.results.futures;

import dev.resilience.agent.boot.Privileged;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A library's future that calls back when it ends. */
interface ListenableType extends FutureType {
  /** Adds a listener that completes {@code outcome} as the future ends. */
  void listen(Future<?> future, CompletableFuture<@Nullable Object> outcome)
      throws ReflectiveOperationException;

  /** Calls one of Future's methods, which a library's interface may have declared again. */
  static @Nullable Object callOn(Future<?> future, Method method, Object[] arguments)
      throws Throwable {
    try {
      return Future.class
          .getMethod(method.getName(), method.getParameterTypes())
          .invoke(future, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /** Implements an interface. The handler is not asked about equals, hashCode and toString. */
  static Object implement(Class<?> type, InvocationHandler handler) {
    InvocationHandler whole =
        (proxy, method, arguments) -> {
          if (method.getDeclaringClass() != Object.class) {
            return handler.invoke(proxy, method, arguments);
          }
          return method.getName().equals("equals")
              ? (Object) (proxy == arguments[0])
              : method.invoke(handler);
        };
    return Privileged.get(
        () -> Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, whole));
  }
}
