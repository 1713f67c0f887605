package dev.resilience.agent.clients.apache;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.PrivateField;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stands before a part of a client that lies in a private field, such as its retry strategy. */
abstract class Interposed implements InvocationHandler {
  private final Object own;

  Interposed(Object own) {
    this.own = own;
  }

  /**
   * Puts a handler before the field's value, unless the field is absent, null or has one already.
   */
  static <T extends Interposed> void before(
      Object owner,
      @Nullable PrivateField<Object> field,
      Class<T> kind,
      Function<Object, T> handler) {
    Object own = field == null ? null : field.get(owner);
    if (field == null
        || own == null
        || (Proxy.isProxyClass(own.getClass())
            && kind.isInstance(Privileged.get(() -> Proxy.getInvocationHandler(own))))) {
      return;
    }
    Class<?> type = field.type();
    field.set(
        owner,
        Proxy.newProxyInstance(
            Privileged.loaderOf(type), new Class<?>[] {type}, handler.apply(own)));
  }

  /** Passes a call on to the client's own part. */
  final @Nullable Object ask(Method method, @Nullable Object[] arguments) throws Throwable {
    try {
      return method.invoke(own, arguments);
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }
}
