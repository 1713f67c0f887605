package dev.resilience.agent.spi;

import org.jspecify.annotations.Nullable;

/** Calls a woven method from another thread or at a later time, past its own advice. */
public interface WovenMethod {
  /** The class that declares the method. */
  Class<?> type();

  /** That class's name, which takes no look-up. */
  String className();

  /** The method's name. */
  String name();

  /** Runs that class's own body, whatever overrides it. */
  @Nullable Object invoke(@Nullable Object receiver, @Nullable Object[] arguments) throws Throwable;
}
