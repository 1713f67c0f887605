package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.call.Expiry;
import dev.resilience.agent.guard.call.Operations;
import dev.resilience.agent.guard.call.Remedies;
import dev.resilience.agent.guard.call.ShadowCall;
import dev.resilience.agent.guard.call.Step;
import dev.resilience.agent.guard.deadline.Watch;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Operation;
import dev.resilience.rules.HedgeSettings;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The driver of shadow rules: runs the same steps, counts what they ask, and changes no call. */
final class ShadowDriver {
  private final List<Shadow> all = new ArrayList<>(2);

  private ShadowDriver() {}

  static ShadowDriver start(
      FrameStack stack,
      List<GuardView> guards,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    ShadowDriver shadows = new ShadowDriver();
    for (GuardView view : guards) {
      Guard guard = (Guard) view;
      Plan plan = guard.plan();
      if (plan.rule.mode == Rule.Mode.SHADOW) { // A reload may have come since the route was found.
        Shadow shadow = new Shadow();
        guard.sampleCaller(operation);
        shadow.call.begin(guard, plan, operation, receiver, arguments);
        stack.enclose(shadow.call, Environment.NEVER, null);
        shadows.all.add(shadow);
        shadow.start();
      }
    }
    return shadows;
  }

  void end(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    for (Shadow shadow : all) {
      shadow.call.supplyArguments(arguments);
      shadow.end(result, thrown);
    }
  }

  void abandon() {
    for (Shadow shadow : all) {
      shadow.watch.disarm();
      shadow.call.release();
    }
  }

  List<ShadowCall> calls() {
    return all.stream().map(shadow -> shadow.call).collect(Collectors.toList());
  }

  boolean pass(Guard guard, Operation inner) {
    return all.stream().anyMatch(shadow -> AttemptRecord.isSameCall(shadow.call, guard, inner));
  }

  boolean hold(Bulkhead bulkhead) {
    return all.stream().anyMatch(shadow -> shadow.call.holds(bulkhead));
  }

  private static final class Shadow implements Watch.Watched {
    final ShadowCall call = new ShadowCall();
    final Watch watch = new Watch();

    /** The watchdog sets this field, under its claim. */
    private boolean timedOut;

    private long hedgeAt = Environment.NEVER;

    void start() {
      Step step = call.admit();
      while (step == Step.WAIT) {
        step = call.admit();
      }
      if (step == Step.RUN) {
        HedgeSettings hedge = call.plan().rule.hedge;
        if (hedge != null
            && Operations.async(call.operation()).runsSideBySide()
            && call.operation().repeatableAtOnce(call.arguments()).allows(hedge.idempotent)) {
          hedgeAt =
              Environment.after(
                  call.guard().environment.now(), HedgedAttempts.delayNanos(hedge, call.guard()));
        }
        watch.arm(call.guard().environment, this, call.slowAt(), call.deadline());
      } else {
        count(step);
        call.runAnyway();
      }
    }

    void end(@Nullable Object result, @Nullable Throwable thrown) {
      watch.disarm();
      if (hedgeAt != Environment.NEVER && call.guard().environment.now() >= hedgeAt) {
        call.count(Count.HEDGES);
      }
      if (timedOut || call.wasRejected()) {
        call.measure(result, thrown);
      } else {
        count(call.outcome(result, thrown, Expiry.IN_TIME, Remedies.ALL));
      }
    }

    private void count(Step step) {
      if (step == Step.WAIT) {
        call.count(Count.RETRIES);
      } else if (step == Step.FALL_BACK) {
        call.count(Count.of(call.plan().rule.fallback.get(0)));
      }
    }

    @Override
    public void onSlow() {
      call.hung();
    }

    @Override
    public long laterSlowAt() {
      return call.latestSlowAt();
    }

    @Override
    public long onDeadline(long now) {
      if (now < call.latestDeadline()) {
        return call.latestDeadline();
      }
      timedOut = true;
      call.wouldTimeOut();
      return Environment.NEVER;
    }
  }
}
