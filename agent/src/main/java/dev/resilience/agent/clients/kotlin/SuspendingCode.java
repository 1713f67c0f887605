package dev.resilience.agent.clients.kotlin;

import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.weave.Adapter;
import org.jspecify.annotations.Nullable;

/** A suspend function with all its arguments but the continuation. */
public interface SuspendingCode {
  static Adapter.Factory adapters() {
    return new TypedAdapters(
        "Kotlin",
        "kotlin.coroutines.Continuation",
        "dev.resilience.agent.clients.kotlin.typed.Adapters");
  }

  /** Returns the function's result, or Kotlin's marker if the continuation is to get that later. */
  @Nullable Object start(Object continuation) throws Throwable;
}
