package dev.resilience.agent;

import dev.resilience.agent.boot.AotTraining;
import dev.resilience.agent.clients.Clients;
import dev.resilience.agent.control.Reports;
import dev.resilience.agent.fleet.FleetPart;
import dev.resilience.agent.guard.IsolationPool;
import dev.resilience.agent.guard.deadline.Interrupts;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.observe.ExportPart;
import dev.resilience.agent.observe.log.Log;
import dev.resilience.agent.observe.view.Overview;
import dev.resilience.agent.protocols.http.queue.QueuePart;
import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.agent.source.ReadingLimit;
import dev.resilience.agent.source.RulesSource;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.weave.Weaver;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.InvalidRulesException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One run of the agent, from its start to a detach or the JVM's exit. It follows the rules. */
final class Protection {
  /** In an idle JVM this is short enough that a saved change, once settled, is in force in 2 s. */
  private static final long IDLE_RULES_NANOS = 850_000_000;

  private static final long IDLE_ASK_NANOS = 1_500_000_000;

  private final Environment environment = new Environment(Clock.SYSTEM);
  private final Rulebook rulebook = new Rulebook(environment);
  private final Log log = new Log();
  private final Housekeeping housekeeping = new Housekeeping(rulebook);
  private final Weaver weaver;
  private final Overview overview = new Overview(rulebook);
  private final Reports reports = new Reports(overview);

  private final Parts parts;
  private final Thread exit = Threads.create("exit", this::close);
  private volatile boolean stopped;

  /** Only the thread that watches the rules uses these two. */
  private final EarlyInitialization initialization = new EarlyInitialization();

  private @Nullable RulesFile initializedFor;

  // The fields below are guarded by this object's monitor.

  private RulesSource source;
  private @Nullable RulesFile inForce;

  /** The rules that the log last told of. They lag behind while a reload is unfinished. */
  private @Nullable RulesFile reported;

  /**
   * The source is read again, though unchanged, once the {@link ReadingLimit} is this high. That is
   * for a reload that met a full heap, and for a file that needed more heap than was free.
   */
  private long readAgainAtLimit = Long.MAX_VALUE;

  /** Whether the weaver was stopped halfway, so that it cannot tell which classes are woven. */
  private boolean weavingBrokeOff;

  Protection(Instrumentation instrumentation, String location) {
    environment.transactionCoverage.set(false);
    this.weaver = new Weaver(instrumentation, rulebook);
    this.source = RulesSource.at(location, environment);
    this.parts =
        new Parts(
            Arrays.asList(
                new FleetPart(rulebook), new ExportPart(overview), new QueuePart(rulebook)),
            environment.events);
  }

  /** Returns false if, being strict, the JVM is not to go on. */
  boolean start(boolean strict) {
    environment.events.listen(log);
    if (AotTraining.IS_RUNNING) {
      String message =
          "this JVM trains an AOT cache, so java.lang.Thread and java.net.URL are not woven";
      environment.events.emit(Event.of(Level.INFO, "start", message));
    }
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
    RulesFile first = source.take(ReadingLimit.now());
    environment.events.listen(log);
    weaver.install();
    environment.contained(() -> apply(first)).run();
    log.start();
    run();
  }

  private void run() {
    Runtime.getRuntime().addShutdownHook(exit);
    // Each has a thread, so that a file system that hangs holds up no breaker and no command.
    every("housekeeper", Housekeeping.SECOND, housekeeping);
    every(
        "rules",
        IDLE_RULES_NANOS,
        () -> {
          watchRules();
          initializeEarly();
        });
    every("ask", IDLE_ASK_NANOS, reports::answerQuestions);
  }

  /** Follows another file from now on, if it is good. Guards keep their state, as in a reload. */
  synchronized void moveTo(String location) throws InvalidRulesException {
    RulesSource other = RulesSource.at(location, environment);
    RulesFile next = other.take(ReadingLimit.now());
    source = other;
    readAgainAtLimit = Long.MAX_VALUE;
    apply(next);
  }

  /** Gives every class its own bytecode back. Calls in flight go on, but get no interrupt. */
  synchronized void stop() {
    stopped = true;
    environment.activity.note(); // Threads that rest end at once.
    Runtime.getRuntime().removeShutdownHook(exit);
    environment.isDetached = true;
    Interrupts.awaitNoneOutstanding();
    environment.transactionCoverage.set(false);
    weaver.uninstall();
    environment.events.emit(
        Event.of(Level.INFO, "stop", "detached; the application is unprotected"));
    close();
    useRules(Collections.emptyList(), Collections.emptyList());
  }

  synchronized boolean hasRules() {
    return inForce != null;
  }

  /** Describes the rules in force, for the command that attached. */
  synchronized String state() {
    StringBuilder text = new StringBuilder(reports.heading());
    if (inForce != null) {
      inForce.warnings.forEach(warning -> text.append("warning: ").append(warning).append('\n'));
    }
    return text.toString();
  }

  /** Logs a refusal with the given consequence, or not at all if that is null. */
  private synchronized boolean load(@Nullable String ifBad) {
    long limit = ReadingLimit.now();
    readAgainAtLimit = 0;
    try {
      apply(source.take(limit));
      readAgainAtLimit = Long.MAX_VALUE;
      return true;
    } catch (InvalidRulesException invalid) {
      reports.refused(source.toString(), invalid);
      if (ifBad != null) {
        new RulesReport(environment.events).refused(source.toString(), invalid, ifBad);
      }
      boolean mayFitLater = invalid.lackedHeap() && limit < ReadingLimit.highest();
      readAgainAtLimit = mayFitLater ? Math.min(ReadingLimit.highest(), 2 * limit) : Long.MAX_VALUE;
      return false;
    } catch (RuntimeException | Error fault) {
      readAgainAtLimit = Events.isLackOfMemory(fault) ? 0 : Long.MAX_VALUE;
      throw fault;
    }
  }

  private void apply(RulesFile next) {
    RulesReport report = new RulesReport(environment.events);
    String file = source.toString();
    log.configure(next.log);
    RulesFile previous = reported;
    inForce = next;
    useRules(next.rules, next.fallbackJars);
    reports.accepted(file, source.goodContent());
    parts.configure(next);
    if (previous == null) {
      report.started(file, overview.rules.version(), next);
    }
    weave();
    if (previous != null) {
      // The log's line comes last, so that it means that all is in force.
      report.reloaded(file, overview.rules.version(), previous, next);
    }
    reported = next;
    housekeeping.reminders.rulesChanged();
  }

  /** The threads of a pool that no rule has any more end once they are idle. */
  private void useRules(List<Rule> rules, List<Path> fallbackJars) {
    Set<IsolationPool> unused = rulebook.pools();
    rulebook.apply(rules, fallbackJars);
    unused.removeAll(rulebook.pools());
    for (IsolationPool pool : unused) {
      pool.windDown();
    }
    boolean anyTimeout = false;
    for (ActiveRule active : rulebook.current().all) {
      anyTimeout |= active.stopsCalls();
    }
    environment.threads.setResident(anyTimeout);
  }

  private synchronized void watchRules() {
    if (stopped) {
      return;
    }
    boolean changed = source.hasChanged(environment.now(), this::sayWaiting);
    if (source.isBeingWritten()) {
      environment.activity.note();
    }
    if (changed || (readAgainAtLimit == 0 && !source.isBeingWritten())) {
      load(
          inForce == null ? "the application is still unprotected" : "keeping the last good rules");
    } else if (ReadingLimit.now() >= readAgainAtLimit && !source.isBeingWritten()) {
      load(null);
    }
    if (Clients.areOutdated()) {
      weave();
      initializedFor = null;
    }
    weaver.catchUp();
  }

  private synchronized void weave() {
    boolean follows = rulebook.current().takesOverMethods;
    if (weavingBrokeOff || !follows) {
      environment.transactionCoverage.set(false);
    }
    if (weavingBrokeOff) {
      weaver.apply(Collections.emptyList());
    }
    weavingBrokeOff = true;
    weaver.apply(Clients.pointcuts(rulebook.current(), environment.events));
    weavingBrokeOff = false;
    environment.transactionCoverage.set(follows);
  }

  private synchronized @Nullable RulesFile inForce() {
    return inForce;
  }

  @SuppressWarnings("ReferenceEquality")
  private void initializeEarly() {
    RulesFile rules = inForce();
    if (rules != null && rules != initializedFor) {
      initializedFor = initialization.tryFor(rules, rulebook.current()) ? rules : null;
    }
  }

  private void sayWaiting(String why) {
    String message = "waiting up to a minute for the rest of " + source + ": " + why;
    environment.events.emit(Event.of(Level.WARN, "rules-unfinished", message));
  }

  /** Runs the task ten times a second, or at the given interval while the JVM is idle. */
  private void every(String job, long idleNanos, Runnable task) {
    Runnable contained = environment.contained(task);
    Thread thread =
        Threads.lasting(
            job,
            () -> {
              while (!stopped) {
                environment.activity.pause(idleNanos);
                contained.run();
              }
            });
    environment.activity.addPoller(thread);
    Threads.start(thread);
  }

  void warn(String message) {
    environment.events.emit(Event.of(Level.WARN, "start", message));
  }

  private void close() {
    stopped = true;
    parts.close();
    housekeeping.close();
    log.close();
  }
}
