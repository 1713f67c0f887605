package dev.resilience.agent.clients.interrupts;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.FragileCode;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The places in the JDK where a thread is interrupted, or where an interrupt closes something. */
public final class InterruptPoints implements Client {
  /** Once it is true, a call under an earlier file's timeout may be in flight at any time. */
  private volatile boolean hadTimeouts;

  /** A breaker may stop an HTTP probe early, even where the rule has no timeout. */
  @Override
  public boolean isNeeded(ActiveRules rules) {
    if (rules.stopsCalls) {
      hadTimeouts = true;
    }
    return hadTimeouts || !rules.of(Kinds.HTTP).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    FragileCode.declare(FragileLibraries.ALL);
    Adapter.Factory interrupt = site -> new Interrupting();
    return Collections.singletonList(
        new NamedMethods("interrupts")
            .add("java.lang.Thread", interrupt, "interrupt()")
            .add("java.lang.VirtualThread", interrupt, "interrupt()")
            .add(
                "java.nio.channels.spi.AbstractInterruptibleChannel",
                site -> new UsingChannel(),
                "begin()"));
  }

  private static final class Interrupting implements Adapter {
    @Override
    public @Nullable ResilienceCall enter(
        @Nullable Object thread, @Nullable Object @Nullable [] arguments) {
      return Stopping.get().mayInterruptLand((Thread) Objects.requireNonNull(thread))
          ? null
          : Skipped.returning(null);
    }
  }

  /** A channel closes for good, and for every thread, when an interrupted thread uses it. */
  private static final class UsingChannel implements Adapter {
    @Override
    public boolean wantsArguments() {
      return false;
    }

    @Override
    public @Nullable ResilienceCall enter(
        @Nullable Object channel, @Nullable Object @Nullable [] arguments) {
      Stopping.get().clearOurInterrupt();
      return null;
    }
  }
}
