package dev.resilience.agent.clients.results.futures;

/** One library's future, as the agent makes it for a method's caller. */
public interface FutureType {
  /** The JDK's CompletionStage and CompletableFuture, on which the guards work. */
  @SuppressWarnings("FutureReturnValueIgnored") // The method's caller gets it.
  FutureType COMPLETION_STAGE = FutureOutcome::whole;

  /**
   * Makes the caller's future. It ends as the whole call does, and cancelling it stops the call.
   */
  Object promise(FutureOutcome outcome);
}
