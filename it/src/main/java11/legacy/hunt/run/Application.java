package legacy.hunt.run;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import legacy.hunt.http.Http;
import legacy.hunt.jms.Messages;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Area;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Execution;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Program;
import legacy.hunt.model.Report;
import legacy.hunt.model.Step;
import legacy.hunt.model.Strikes;
import legacy.hunt.services.Services;
import legacy.hunt.sql.Sql;
import legacy.hunt.stores.Stores;

/** One run of a generated program. */
public final class Application {
  public final Program program;
  public final Trace trace = new Trace();
  public final Strikes strikes = new Strikes();

  private final Map<Area, Client> clients = new EnumMap<>(Area.class);
  private final Map<Damage, String> damage = new ConcurrentHashMap<>();

  Application(Program program) throws Exception {
    this.program = program;
    clients.put(Area.FLOW, new Flow(this));
    clients.put(Area.SERVICE, new Services(this));
    if (program.addresses.containsKey(Area.SQL)) {
      clients.put(Area.SQL, new Sql(this));
    }
    if (program.addresses.containsKey(Area.HTTP)) {
      clients.put(Area.HTTP, new Http(program));
    }
    if (program.addresses.containsKey(Area.JMS)) {
      clients.put(Area.JMS, new Messages(this));
    }
    if (program.addresses.containsKey(Area.STORE)) {
      clients.put(Area.STORE, new Stores(this));
    }
  }

  /** Runs the steps in turn. After a failure only FINALLY steps run, and the failure is thrown. */
  public String run(List<Step> steps, Scope scope) throws Exception {
    for (int i = 0; i < steps.size(); i++) {
      try {
        run(steps.get(i), scope);
      } catch (Exception | Error thrown) {
        steps.stream()
            .skip(i + 1L)
            .filter(later -> later.kind == Kind.FINALLY)
            .forEach(cleanUp -> tryToRun(cleanUp, scope));
        throw thrown;
      }
    }
    return Answers.DONE;
  }

  private String run(Step step, Scope scope) throws Exception {
    Client client = Objects.requireNonNull(clients.get(step.kind.area));
    return trace.record(step.kind, step, scope, inner -> client.perform(step, inner));
  }

  /** Returns whether the step got a real answer. The trace has its failure. */
  public boolean tryToRun(Step step, Scope scope) {
    try {
      return !Answers.isFromFallback(run(step, scope));
    } catch (Exception | Error recorded) {
      return false;
    }
  }

  /** Notes damage that a later inspection would not see. */
  public void note(Damage found, String particulars) {
    damage.putIfAbsent(found, particulars);
  }

  void work() throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (Step root : program.roots) {
      Scope scope = Scope.ofUser(root.number);
      threads.add(Threads.create("user-" + root.number, () -> tryToRun(root, scope)));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      join(thread);
    }
    strikes.end();
  }

  /** Repeats each probe until it works, and waits for all that was taken to come back. */
  Report recover() throws Exception {
    Map<Damage, String> found =
        unlessStuck(
                () -> {
                  if (probe()) {
                    Patience.until(
                        () -> inspect().keySet().stream().noneMatch(each -> each.mayPass));
                  }
                  return inspect();
                })
            .orElse(damage);
    return new Report(trace.executions(), found);
  }

  /** Even asking a damaged pool for its size may hang, and the hunt must go on all the same. */
  private <T> Optional<T> unlessStuck(Callable<T> action) throws Exception {
    FutureTask<T> task = new FutureTask<>(action);
    Thread thread = Threads.create("user-0", task);
    thread.start();
    join(thread);
    return task.isDone() ? Optional.of(Threads.await(task)) : Optional.empty();
  }

  private boolean probe() throws Exception {
    List<Step> failing = new ArrayList<>(program.probes);
    boolean recovered =
        Patience.until(
            () -> {
              failing.removeIf(probe -> tryToRun(probe, Scope.ofUser(0)));
              return failing.isEmpty();
            });
    if (!recovered) {
      trace.executions().stream()
          .filter(each -> each.step == failing.get(0).id && each.parent == Execution.NO_PARENT)
          .forEach(latest -> damage.put(Damage.PROBE_FAILS, latest.toString()));
    }
    return recovered;
  }

  private void join(Thread thread) throws InterruptedException {
    if (!Patience.join(thread)) {
      note(Damage.THREAD_STUCK, thread.getName() + " at " + List.of(thread.getStackTrace()));
    }
  }

  private Map<Damage, String> inspect() throws Exception {
    Map<Damage, String> found = new EnumMap<>(Damage.class);
    found.putAll(damage);
    trace.executions().stream()
        .filter(execution -> !execution.hasEnded())
        .forEach(execution -> found.put(Damage.STEP_UNFINISHED, execution.toString()));
    for (Client client : clients.values()) {
      client.inspect(found);
    }
    return found;
  }

  void close() throws Exception {
    if (damage.containsKey(Damage.THREAD_STUCK)) {
      return; // Closing would probably wait for the same thing.
    }
    unlessStuck(
        () -> {
          for (Client client : clients.values()) {
            client.close();
          }
          return true;
        });
  }
}
