package dev.resilience.agent.clients.results;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Converts between one library's future and the JDK's, on which the guards work. */
public interface FutureType {
  /** The eventual outcome of a future that a method has returned. */
  CompletionStage<?> eventual(Object returned);

  /** The future for the method's caller. It ends as {@code outcome} does, and can cancel that. */
  Object promise(CompletableFuture<@Nullable Object> outcome);

  /** Whether a returned future is of a class of its own, to which its caller may cast it. */
  boolean isSpecial(Object returned);
}
