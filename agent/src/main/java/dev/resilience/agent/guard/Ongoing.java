package dev.resilience.agent.guard;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The result of an attempt that has begun to answer and goes on: a stream. Its guards have judged
 * it by then. It keeps their permits until it ends, and a failure after that counts by itself.
 */
public final class Ongoing {
  /** The monitor guards both. */
  private final List<Consumer<@Nullable Throwable>> holders = new ArrayList<>(1);

  private boolean ended;

  void hold(Call call, Runnable permit) {
    synchronized (this) {
      if (!ended) {
        holders.add(failure -> end(call, permit, failure));
        return;
      }
    }
    permit.run();
  }

  /** Only the first end counts. A stream that its caller cancels ends with no failure. */
  public void end(@Nullable Throwable failure) {
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
    }
    holders.forEach(holder -> holder.accept(failure));
  }

  private static void end(Call call, Runnable permit, @Nullable Throwable failure) {
    permit.run();
    Operation operation = call.operation();
    if (failure != null && operation.judge(call.plan().rule, null, failure) == Verdict.FAILURE) {
      call.guard().counters.add(Count.FAILED);
      call.guard().recordLateFailure(operation.describe(null, failure));
    }
  }
}
