package dev.resilience.agent.clients;

import dev.resilience.agent.weave.Adapter;
import org.jspecify.annotations.Nullable;

/** The adapter of an instance method, which always has a receiver. */
public interface InstanceAdapter extends Adapter {
  @Nullable Object[] NO_ARGUMENTS = {};

  /** Does what {@link #enter} describes. The arguments are empty if they were not wanted. */
  @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments) throws Throwable;

  @Override
  default @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) throws Throwable {
    return receiver == null ? null : on(receiver, arguments == null ? NO_ARGUMENTS : arguments);
  }
}
