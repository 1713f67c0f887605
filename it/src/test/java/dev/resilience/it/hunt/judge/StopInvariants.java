package dev.resilience.it.hunt.judge;

import java.util.List;
import java.util.stream.Stream;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;

/** A stop hits its own call and nothing else. */
final class StopInvariants {
  static final List<Invariant> ALL =
      List.of(
          Invariant.always(
              3, "a static initializer is left alone", StopInvariants::brokenInitializers),
          Invariant.without(Damage.FILE_CLOSED, 3, "a shared file stays open"),
          Invariant.without(Damage.SHARED_FUTURE_CANCELLED, 3, "a shared future is not cancelled"),
          Invariant.without(Damage.INTERRUPT_LEFT, 3, "no interrupt outlasts its call"));

  private StopInvariants() {}

  private static Stream<String> brokenInitializers(History history) {
    Executions executions = history.executions();
    boolean interruptsItself = history.scenario().has(Fault.INTERRUPT);
    return executions
        .of(Kind.INITIALIZE)
        .flatMap(
            initializer ->
                executions.inside(initializer).filter(each -> each.thread == initializer.thread))
        .filter(each -> !isOnAnotherThreadsBehalf(each, executions))
        .filter(
            each ->
                Executions.wasRefused(each)
                    || each.failedWith(Executions.STOPPED)
                    || executions.gotFallback(each)
                    || (each.failedWith(InterruptedException.class) && !interruptsItself))
        .map(each -> each + ", inside a static initializer");
  }

  /** The agent cannot know that an initializer waits for what another thread does. */
  private static boolean isOnAnotherThreadsBehalf(Execution execution, Executions executions) {
    return executions.inside(execution).anyMatch(inner -> inner.thread != execution.thread);
  }
}
