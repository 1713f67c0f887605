package dev.resilience.agent.protocols.http;

import dev.resilience.agent.weave.Adapter;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes adapters for the methods of an HTTP client. */
public final class Hooks {
  /** Enters a woven method. Its arguments may be null wherever the client's own API allows that. */
  public interface Hook<T> {
    @Nullable ResilienceCall enter(T subject, Object[] arguments) throws Throwable;
  }

  private Hooks() {}

  /** Hooks into an instance method, whose receiver is the subject. */
  @SuppressWarnings("NullAway") // Each hook knows which of its method's arguments may be null.
  public static Adapter on(Hook<Object> hook) {
    return (receiver, arguments) -> hook.enter(Objects.requireNonNull(receiver), arguments);
  }

  /**
   * Hooks into a method that a blocking client calls while it sends a request, which is the
   * subject.
   */
  public static <T> Adapter inRequest(Class<T> type, Hook<T> hook) {
    return on(
        (receiver, arguments) -> {
          T request = TypedRequest.current(type);
          return request == null ? null : hook.enter(request, arguments);
        });
  }

  /** Throws unless the class has a method to hook into, with this name and first parameter. */
  public static void require(Class<?> type, String name, Class<?> first)
      throws NoSuchMethodException {
    for (Method method : type.getDeclaredMethods()) {
      if (method.getName().equals(name)
          && method.getParameterCount() > 0
          && method.getParameterTypes()[0] == first) {
        return;
      }
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }
}
