package legacy.hunt.run;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Failure;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Step;

/** Records each execution of one run. */
public final class Trace {
  /** Code that runs as an execution. */
  public interface Action {
    String run(Scope scope) throws Exception;
  }

  private final AtomicInteger counter = new AtomicInteger();
  private final Map<Integer, Execution> executions = new ConcurrentSkipListMap<>();

  public String record(Kind kind, Step step, Scope outer, Action action) throws Exception {
    Execution begun =
        new Execution(counter.incrementAndGet(), outer.execution, step.id, kind, outer.user);
    executions.put(begun.id, begun);
    try {
      String answer = action.run(outer.inside(begun.id));
      executions.put(begun.id, new Execution(begun, counter.incrementAndGet(), answer, null));
      return answer;
    } catch (Exception | Error thrown) {
      executions.put(
          begun.id, new Execution(begun, counter.incrementAndGet(), null, new Failure(thrown)));
      throw thrown;
    }
  }

  public Collection<Execution> executions() {
    return executions.values();
  }
}
