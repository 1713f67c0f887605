package dev.resilience.agent.clients;

import dev.resilience.agent.weave.Adapter;
import org.jspecify.annotations.Nullable;

/** The adapter of an instance method whose arguments do not matter, so that no call boxes them. */
public interface ReceiverAdapter extends Adapter {
  /** Does what {@link #enter} describes. */
  @Nullable ResilienceCall on(Object receiver) throws Throwable;

  @Override
  default boolean wantsArguments() {
    return false;
  }

  @Override
  default @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) throws Throwable {
    return receiver == null ? null : on(receiver);
  }
}
