package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.weave.Adapter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.net.ConnectException;
import java.net.http.HttpResponse.BodyHandler;
import org.jspecify.annotations.Nullable;

/**
 * The client sends a GET or HEAD once more when its connection closes without an answer. Under a
 * rule with {@code retry} that counts as an attempt; with none to spare, the exchange is told that
 * it has had its second try.
 */
public final class ResendAdapter implements Adapter {
  private final Class<?> expired;
  private final VarHandle handler;
  private final VarHandle resent;
  private final VarHandle response;

  public ResendAdapter() throws ReflectiveOperationException {
    expired = Class.forName("jdk.internal.net.http.common.ConnectionExpiredException");
    Class<?> exchange = Class.forName("jdk.internal.net.http.MultiExchange");
    handler = Access.lookup().findVarHandle(exchange, "responseHandler", BodyHandler.class);
    response = Access.lookup().unreflectVarHandle(exchange.getDeclaredField("response"));
    resent = findResent(Access.lookup(), exchange);
  }

  private static VarHandle findResent(MethodHandles.Lookup lookup, Class<?> exchange)
      throws ReflectiveOperationException {
    try {
      return lookup.findVarHandle(exchange, "retriedOnce", boolean.class);
    } catch (NoSuchFieldException olderJdk) {
      return lookup.findVarHandle(exchange, "expiredOnce", boolean.class);
    }
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object exchange, @Nullable Object @Nullable [] arguments) {
    if (exchange == null || arguments == null) {
      return null;
    }
    Object held = handler.get(exchange);
    if (held instanceof Resends) {
      ((Resends) held).failedUnanswered =
          arguments[0] instanceof ConnectException && response.getVolatile(exchange) == null;
    }
    if (held instanceof Resends
        && expired.isInstance(arguments[0])
        && !(boolean) resent.getVolatile(exchange)
        && !((Resends) held).allowOne()) {
      resent.setVolatile(exchange, true);
    }
    return null;
  }
}
