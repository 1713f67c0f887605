package dev.resilience.agent.clients.reactor.typed;

import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.EnclosingAttempt;
import org.jspecify.annotations.Nullable;
import reactor.util.context.Context;

/** Tells a subscription, through its context, which guarded attempts it is inside. */
public final class Contexts {
  private Contexts() {}

  public static @Nullable EnclosingAttempt enclosing(Context context) {
    return context.getOrDefault(EnclosingAttempt.class, null);
  }

  /** For the source of the attempt that this thread is beginning. */
  static Context inside(Context context) {
    return context.put(EnclosingAttempt.class, CallStack.current().attempt());
  }
}
