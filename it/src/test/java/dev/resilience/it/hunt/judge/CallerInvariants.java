package dev.resilience.it.hunt.judge;

import java.util.List;
import java.util.stream.Stream;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Shape;

/** Callers get their own answers, and the exceptions that they were written for. */
final class CallerInvariants {
  static final List<Invariant> ALL =
      List.of(
          Invariant.always(4, "no answer reaches the wrong caller", CallerInvariants::wrongAnswers),
          Invariant.always(
              5, "a caller gets an exception that it catches", CallerInvariants::uncaught),
          Invariant.always(
              5, "an error reaches no retry or fallback", CallerInvariants::hiddenErrors),
          Invariant.always(5, "a periodic task goes on", CallerInvariants::endedTasks),
          Invariant.without(Damage.WRONG_REPLY, 4, "no reply of a store reaches the wrong caller"),
          Invariant.without(
              Damage.FOREIGN_EXCEPTION, 5, "a store's caller gets its library's exception"),
          Invariant.without(Damage.ARGUMENTS_LOST, 8, "a suspend function keeps its arguments"));

  private CallerInvariants() {}

  private static Stream<String> wrongAnswers(History history) {
    return history
        .executions()
        .of(Kind.GET, Kind.SELECT, Kind.CALL)
        .filter(Execution::returned)
        .filter(
            each ->
                !List.of(rightAnswer(each, history), Answers.UNAVAILABLE)
                    .contains(each.answer.replace(Answers.FROM_FALLBACK, "")))
        .map(each -> each + " in place of '" + rightAnswer(each, history) + "'");
  }

  private static String rightAnswer(Execution execution, History history) {
    return switch (execution.kind) {
      case SELECT -> String.valueOf(execution.id);
      case GET -> Answers.item(history.stepOf(execution).number, execution.user);
      default ->
          history.shapeOf(execution) == Shape.PERIODIC
              ? Answers.DONE
              : Answers.item(Answers.itemOfCall(execution.step), execution.user);
    };
  }

  /**
   * A service throws nothing but its declared exception and errors, so any other is the agent's.
   */
  private static Stream<String> uncaught(History history) {
    return history
        .executions()
        .of(Kind.CALL)
        .filter(call -> call.failedWith(Exception.class))
        .filter(call -> !call.failedWith(history.shapeOf(call).caught))
        .map(call -> call + ", but its caller catches " + history.shapeOf(call).caught.getName());
  }

  /** A call that is in flight at a detach may still fail, and the scheduler is its own by then. */
  private static Stream<String> endedTasks(History history) {
    return Stream.ofNullable(history.damage().get(Damage.PERIODIC_TASK_ENDED))
        .filter(ended -> !history.agentWasAway());
  }

  private static Stream<String> hiddenErrors(History history) {
    Executions executions = history.executions();
    return executions
        .of(Kind.CALL)
        .flatMap(
            call ->
                executions.childrenOf(call).stream()
                    .filter(
                        attempt -> attempt.failedWith(Error.class) && attempt.thread == call.thread)
                    .filter(
                        attempt ->
                            call.returned()
                                || executions.childrenOf(call).stream()
                                    .anyMatch(next -> next.id > attempt.end))
                    .map(attempt -> attempt + ", and then " + call));
  }
}
