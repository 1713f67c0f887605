package dev.resilience.agent.guard.scenario;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Hooks;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Route;
import java.io.IOException;
import net.bytebuddy.agent.ByteBuddyAgent;

/**
 * Does what woven code does around a method's body. It uses reflection, since a compiler for Java
 * 17 sees no class of the agent's in {@code java.lang}.
 */
final class Advice {
  private static final Class<?> TOKEN = defineTokenClass();

  private Advice() {}

  interface Body {
    Object run() throws Throwable;
  }

  private static Class<?> defineTokenClass() {
    try {
      Access.obtain(ByteBuddyAgent.install());
      Hooks.define();
      return Class.forName("java.lang.ResilienceCall");
    } catch (IOException | ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  /** Runs the body under the token from the method of {@link Calls} that has this name. */
  static Object guarded(String how, Route route, Operation operation, Body body) throws Throwable {
    return around(
        Calls.class
            .getMethod(how, Route.class, Operation.class, Object.class, Object[].class)
            .invoke(Calls.get(), route, operation, null, new Object[0]),
        body);
  }

  /** Runs the body as a method that gives something back. */
  static Object exempt(Body body) {
    try {
      return around(CallStack.class.getMethod("beginExemption").invoke(CallStack.current()), body);
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  private static Object around(Object token, Body body) throws Throwable {
    if (token == null) {
      return body.run();
    }
    while (true) {
      Object result = null;
      Throwable thrown = null;
      try {
        result = TOKEN.getField("skip").getBoolean(token) ? null : body.run();
      } catch (Throwable failure) {
        thrown = failure;
      }
      TOKEN.getField("left").setBoolean(token, true);
      Object next =
          Access.lookup()
              .unreflect(TOKEN.getMethod("exit", Object.class, Throwable.class, Object[].class))
              .invoke(token, result, thrown, new Object[0]);
      boolean keeps = next == TOKEN.getField("KEEP").get(null);
      if (keeps && thrown != null) {
        throw thrown;
      }
      if (next != TOKEN.getField("AGAIN").get(null)) {
        return keeps ? result : next;
      }
    }
  }
}
