package dev.resilience.agent;

import dev.resilience.agent.clients.Clients;
import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Event;
import dev.resilience.agent.guard.Part;
import dev.resilience.agent.guard.Rulebook;
import dev.resilience.agent.guard.Threads;
import dev.resilience.agent.observe.log.Log;
import dev.resilience.agent.observe.log.Reminders;
import dev.resilience.agent.observe.log.Summaries;
import dev.resilience.agent.policy.Clock;
import dev.resilience.agent.weave.Weaver;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.InvalidRulesException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One run of the agent, from its start to a detach or the JVM's exit: the parts, and their housekeeping. */
final class Protection {
  private static final long TICK_NANOS = 100_000_000;
  private static final int TICKS_A_SECOND = 10;

  private final Environment environment = new Environment(Clock.SYSTEM);
  private final Rulebook rulebook = new Rulebook(environment);
  private final Log log = new Log();
  private final Summaries summaries = new Summaries(rulebook);
  private final Reminders reminders = new Reminders(rulebook);
  private final Weaver weaver;
  private final Path file;
  private final RulesWatch watch;

  private final List<Part> parts = new ArrayList<>();
  private final Thread exit = Threads.create("exit", this::lastWords);
  private volatile boolean stopped;

  /** Guarded by this object's monitor. */
  private @Nullable RulesFile inForce;

  Protection(Instrumentation instrumentation, Path file) {
    this.weaver = new Weaver(instrumentation, rulebook);
    this.file = file;
    this.watch = new RulesWatch(file);
    // One line for each part: parts.add(new SomePart(rulebook));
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
    Runtime.getRuntime().addShutdownHook(exit);
    // Apart, so that a file system that hangs holds up no breaker.
    every("housekeeper", this::keepHouse);
    every("rules", this::watchRules);
    return true;
  }

  /** Gives every class its own bytecode back. Calls in flight end under the rules they began with. */
  synchronized void stop() {
    stopped = true;
    Runtime.getRuntime().removeShutdownHook(exit);
    weaver.uninstall();
    lastWords();
    rulebook.apply(Collections.emptyList(), Collections.emptyList());
  }

  private synchronized boolean load(String ifBad) {
    RulesReport report = new RulesReport(environment.events);
    RulesFile next;
    try {
      next = watch.take();
    } catch (InvalidRulesException invalid) {
      report.refused(file, invalid, ifBad);
      return false;
    }
    log.configure(next.log);
    RulesFile previous = inForce;
    inForce = next;
    rulebook.apply(next.rules, next.fallbackJars);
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
    return true;
  }

  private void keepHouse(long tick) {
    rulebook.tick();
    if (tick % TICKS_A_SECOND == 0) {
      summaries.report(false);
      reminders.tick();
    }
  }

  private synchronized void watchRules(long tick) {
    if (stopped) {
      return;
    }
    if (tick % 2 == 0 && watch.hasChanged(environment.now())) {
      load(
          inForce == null ? "the application is still unprotected" : "keeping the last good rules");
    }
    weaver.catchUp();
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
