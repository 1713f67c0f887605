package dev.resilience.agent.protocols.http;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.PrivateField;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stands before a part of a client, such as its retry strategy, in any version of the client. */
public final class Interposed implements InvocationHandler {
  /** Answers a call of one of the part's methods. */
  public interface Handler {
    @Nullable Object handle(String method, @Nullable Object[] arguments, Own own) throws Throwable;
  }

  /** Passes that call on to the part itself. */
  public interface Own {
    @Nullable Object call() throws Throwable;
  }

  private final Object own;
  private final Handler handler;

  private Interposed(Object own, Handler handler) {
    this.own = own;
    this.handler = handler;
  }

  /** Returns a proxy with these interfaces, which the part need not have. */
  public static <T> T before(Object own, Class<T> type, Handler handler, Class<?>... more) {
    Class<?>[] types = Arrays.copyOf(more, more.length + 1);
    types[more.length] = type;
    return type.cast(
        Proxy.newProxyInstance(Privileged.loaderOf(type), types, new Interposed(own, handler)));
  }

  /** Puts a proxy before the field's value, unless the field is absent, null or has one already. */
  public static void inField(Object owner, @Nullable PrivateField<Object> field, Handler handler) {
    Object own = field == null ? null : field.get(owner);
    if (field != null && own != null && behind(own) == null) {
      field.set(owner, before(own, field.type(), handler));
    }
  }

  /** Returns the part behind one of these proxies, or null for any other object. */
  public static @Nullable Object behind(Object proxy) {
    Object handler =
        Proxy.isProxyClass(proxy.getClass())
            ? Privileged.get(() -> Proxy.getInvocationHandler(proxy))
            : null;
    return handler instanceof Interposed ? ((Interposed) handler).own : null;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments)
      throws Throwable {
    if (method.getName().equals("equals")) {
      return proxy == arguments[0];
    }
    try {
      return handler.handle(method.getName(), arguments, () -> method.invoke(own, arguments));
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }
}
