package dev.resilience.agent;

import dev.resilience.agent.clients.Clients;
import dev.resilience.agent.clients.health.HealthChecks;
import dev.resilience.agent.clients.http.queue.QueuePart;
import dev.resilience.agent.control.Reports;
import dev.resilience.agent.fleet.FleetPart;
import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Event;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.IsolationPool;
import dev.resilience.agent.guard.Part;
import dev.resilience.agent.guard.Rulebook;
import dev.resilience.agent.guard.Threads;
import dev.resilience.agent.observe.Observatory;
import dev.resilience.agent.observe.log.Flapping;
import dev.resilience.agent.observe.log.Log;
import dev.resilience.agent.observe.log.Reminders;
import dev.resilience.agent.observe.log.Summaries;
import dev.resilience.agent.policy.Clock;
import dev.resilience.agent.source.RulesSource;
import dev.resilience.agent.weave.Weaver;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.InvalidRulesException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of the agent, from its start to a detach or the JVM's exit: the parts, and their
 * housekeeping.
 */
final class Protection {
  private static final long TICK_NANOS = 100_000_000;
  private static final int TICKS_A_SECOND = 10;

  private final Environment environment = new Environment(Clock.SYSTEM);
  private final Rulebook rulebook = new Rulebook(environment);
  private final Log log = new Log();
  private final Summaries summaries = new Summaries(rulebook);
  private final Reminders reminders = new Reminders(rulebook);
  private final Flapping flapping = new Flapping(rulebook);
  private final Weaver weaver;
  private final Reports reports = new Reports(rulebook);

  private final List<Part> parts = new ArrayList<>();
  private final Thread exit = Threads.create("exit", this::lastWords);
  private volatile boolean stopped;

  /** Both are guarded by this object's monitor. */
  private RulesSource source;

  private @Nullable RulesFile inForce;

  Protection(Instrumentation instrumentation, String location) {
    this.weaver = new Weaver(instrumentation, rulebook);
    this.source = RulesSource.at(location, environment);
    parts.add(new FleetPart(rulebook));
    parts.add(new HealthChecks(rulebook));
    parts.add(new Observatory(rulebook));
    parts.add(new QueuePart(rulebook));
  }

  /** Returns false if, being strict, the JVM is not to go on. */
  boolean start(boolean strict) {
    environment.events.listen(log);
    weaver.install();
    boolean good =
        load(
            strict
                ? "stopping the JVM, as 'strict' asks"
                : "the application is unprotected until there is a good rules file");
    log.start();
    if (strict && !good) {
      log.close();
      return false;
    }
    run();
    return true;
  }

  /** Starts only with a good file, since the command is there to be told of a bad one. */
  synchronized void attach() throws InvalidRulesException {
    RulesFile first = source.take();
    environment.events.listen(log);
    weaver.install();
    environment.contained(() -> apply(first)).run();
    log.start();
    run();
  }

  private void run() {
    Runtime.getRuntime().addShutdownHook(exit);
    // Apart, so that a file system that hangs holds up no breaker, and no answer.
    every("housekeeper", this::keepHouse);
    every("rules", tick -> watchRules());
    every("ask", tick -> reports.answerQuestions());
  }

  /** Follows another file from now on, if it is good. Guards keep their state, as in a reload. */
  synchronized void moveTo(String location) throws InvalidRulesException {
    RulesSource other = RulesSource.at(location, environment);
    RulesFile next = other.take();
    source = other;
    apply(next);
  }

  /** Gives every class its own bytecode back. Calls in flight end as they began. */
  synchronized void stop() {
    stopped = true;
    Runtime.getRuntime().removeShutdownHook(exit);
    weaver.uninstall();
    environment.events.emit(
        Event.of(Level.INFO, "stop", "detached; the application is unprotected"));
    lastWords();
    useRules(Collections.emptyList(), Collections.emptyList());
  }

  synchronized boolean hasRules() {
    return inForce != null;
  }

  /** For the command that attached. */
  synchronized String state() {
    StringBuilder text = new StringBuilder(reports.heading());
    if (inForce != null) {
      inForce.warnings.forEach(warning -> text.append("warning: ").append(warning).append('\n'));
    }
    return text.toString();
  }

  private synchronized boolean load(String ifBad) {
    try {
      apply(source.take());
      return true;
    } catch (InvalidRulesException invalid) {
      reports.refused(source.toString(), invalid);
      new RulesReport(environment.events).refused(source.toString(), invalid, ifBad);
      return false;
    }
  }

  private void apply(RulesFile next) {
    RulesReport report = new RulesReport(environment.events);
    String file = source.toString();
    log.configure(next.log);
    RulesFile previous = inForce;
    inForce = next;
    useRules(next.rules, next.fallbackJars);
    reports.accepted(file, source.goodContent());
    for (Part part : parts) {
      environment.contained(() -> part.configure(next)).run();
    }
    if (previous == null) {
      report.started(file, next);
    }
    weaver.apply(Clients.pointcuts(rulebook.current(), environment.events));
    if (previous != null) {
      report.reloaded(file, previous, next); // Last, so that this line means it is all in force.
    }
    reminders.rulesChanged();
  }

  /** The threads of a pool that no rule has any more end once they are idle. */
  private void useRules(List<Rule> rules, List<Path> fallbackJars) {
    Set<IsolationPool> unused = pools();
    rulebook.apply(rules, fallbackJars);
    unused.removeAll(pools());
    for (IsolationPool pool : unused) {
      pool.windDown();
    }
  }

  private Set<IsolationPool> pools() {
    Set<IsolationPool> pools = new HashSet<>();
    for (Guard guard : rulebook.guards()) {
      IsolationPool pool = guard.plan().pool;
      if (pool != null) {
        pools.add(pool);
      }
    }
    return pools;
  }

  private void keepHouse(long tick) {
    rulebook.tick();
    if (tick % TICKS_A_SECOND == 0) {
      summaries.report(false);
      reminders.tick();
      flapping.tick();
    }
  }

  private synchronized void watchRules() {
    if (stopped) {
      return;
    }
    if (source.hasChanged(environment.now(), this::sayWaiting)) {
      load(
          inForce == null ? "the application is still unprotected" : "keeping the last good rules");
    }
    weaver.catchUp();
  }

  private void sayWaiting(String why) {
    String message = "waiting up to a minute for the rest of " + source + ": " + why;
    environment.events.emit(Event.of(Level.WARN, "rules-unfinished", message));
  }

  private void every(String job, LongConsumer task) {
    Runnable loop =
        () -> {
          for (long tick = 1; !stopped; tick++) {
            Thread.interrupted(); // Some applications interrupt every thread.
            LockSupport.parkNanos(TICK_NANOS);
            long current = tick;
            environment.contained(() -> task.accept(current)).run();
          }
        };
    Threads.create(job, loop).start();
  }

  void warn(String message) {
    environment.events.emit(Event.of(Level.WARN, "start", message));
  }

  private void lastWords() {
    stopped = true;
    for (Part part : parts) {
      environment.contained(part::close).run();
    }
    summaries.report(true);
    reminders.warnOfUnmatchedRules();
    log.close();
  }
}
