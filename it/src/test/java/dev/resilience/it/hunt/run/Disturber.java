package dev.resilience.it.hunt.run;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Signals;
import dev.resilience.it.hunt.generate.Disturbance;
import dev.resilience.it.hunt.judge.Period;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Disturbs the application's JVM again and again while a batch works, and notes when. */
final class Disturber {
  private static final int PAUSE_MILLIS = 400;
  private static final int FREEZE_MILLIS = 1500;
  private static final int MOST_RELOADS = 3;
  private static final int MOST_FREEZES_OR_DETACHES = 2;

  /** The agent takes a saved file once it has stood still for 0.7 s. */
  private static final int SAVE_MILLIS = 1000;

  private final App app;
  private final AgentControl agent;
  private final List<String> rules;
  private final List<String> reloadedRules;

  Disturber(App app, AgentControl agent, List<String> rules, List<String> reloadedRules) {
    this.app = app;
    this.agent = agent;
    this.rules = rules;
    this.reloadedRules = reloadedRules;
  }

  List<Period> disturbUntil(CountDownLatch done, Disturbance disturbance) throws Exception {
    List<Period> periods = new ArrayList<>();
    int most =
        switch (disturbance) {
          case NONE -> 0;
          case RELOAD -> MOST_RELOADS;
          case FREEZE, DETACH_AND_ATTACH -> MOST_FREEZES_OR_DETACHES;
        };
    while (periods.size() < most && !done.await(PAUSE_MILLIS, TimeUnit.MILLISECONDS)) {
      periods.add(
          disturbance == Disturbance.FREEZE ? freeze() : changeRules(disturbance, periods.size()));
    }
    return periods;
  }

  private Period changeRules(Disturbance disturbance, int earlier) throws Exception {
    long from = System.currentTimeMillis();
    if (disturbance == Disturbance.DETACH_AND_ATTACH) {
      agent.detach();
      agent.attach(rules);
    } else if (earlier % 2 == 0) {
      agent.attach(reloadedRules);
    } else {
      agent.save(rules);
      Thread.sleep(SAVE_MILLIS);
    }
    return new Period(from, System.currentTimeMillis());
  }

  /** The period lies within the freeze, so the judge never takes running time for frozen time. */
  private Period freeze() throws InterruptedException {
    Signals.freeze(app.pid());
    try {
      long from = System.currentTimeMillis();
      Thread.sleep(FREEZE_MILLIS);
      return new Period(from, System.currentTimeMillis());
    } finally {
      Signals.thaw(app.pid());
    }
  }
}
