package dev.resilience.agent.clients.tally;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.AsyncOperation;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.FallbackAnswers;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Answers the guard's questions about the read of a counter. */
final class TallyRead extends Operation implements AsyncOperation, FallbackAnswers {
  TallyRead(WovenMethod woven) {
    super(woven);
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return Causes.include(thrown, IOException.class);
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return Repeatable.SAFE;
  }

  @Override
  public Repeatable repeatableAtOnce(Object[] arguments) {
    return Repeatable.SAFE;
  }

  @Override
  public boolean runsSideBySide() {
    return true;
  }

  @Override
  public boolean mayChangeThread() {
    return true;
  }

  @Override
  public Throwable rejection(String message) {
    return IoFailures.rejection(message);
  }

  @Override
  public Throwable timeout(String message, Throwable cause) {
    return IoFailures.timeout(message, cause);
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return IOException.class.isAssignableFrom(checked);
  }

  @Override
  public CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback) {
    return CompletableFuture.completedFuture(((FallbackSettings.Value) fallback).text);
  }
}
