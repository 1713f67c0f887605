package dev.resilience.agent.clients.results;

import dev.resilience.agent.weave.ClassShape;
import java.lang.reflect.Modifier;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The JDK's {@link CompletionStage} and {@link CompletableFuture}. */
final class CompletionStages implements FutureType {
  @Override
  public CompletionStage<?> eventual(Object returned) {
    return (CompletionStage<?>) returned;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The method's caller gets it.
  public Object promise(CompletableFuture<@Nullable Object> outcome) {
    return outcome;
  }

  @Override
  public boolean isSpecial(Object returned) {
    Class<?> type = returned.getClass();
    return type != CompletableFuture.class
        && !ClassShape.hasJdkName(type.getName())
        && !type.getName().startsWith("dev.resilience.agent.")
        && !Modifier.isPrivate(type.getModifiers())
        && !type.isAnonymousClass();
  }
}
