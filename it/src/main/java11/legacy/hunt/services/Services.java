package legacy.hunt.services;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Failure;
import legacy.hunt.model.Program;
import legacy.hunt.model.Shape;
import legacy.hunt.model.Step;
import legacy.hunt.run.Application;
import legacy.hunt.run.Client;
import legacy.hunt.run.Scope;
import legacy.hunt.run.Threads;

/** Calls one run's services, each in the way that its shape asks for. */
public final class Services implements Client {
  private static final int PERIODS = 3;
  private static final int PERIOD_MILLIS = 5;
  private static final ThreadLocal<Callable<String>> INITIALIZER = new ThreadLocal<>();

  private final Application application;
  private final Attempts attempts;
  private final ClassLoader loader;
  private final List<Object> services = new ArrayList<>();

  public Services(Application application) throws ReflectiveOperationException {
    this.application = application;
    Program program = application.program;
    attempts = new Attempts(application);
    loader =
        new ClassLoader(Services.class.getClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = program.classes.get(name);
            return bytes == null
                ? super.findClass(name)
                : defineClass(name, bytes, 0, bytes.length);
          }
        };
    for (int i = 0; i < program.setup.services.size(); i++) {
      Class<?> type = loader.loadClass(Program.serviceClass(program.run, i));
      services.add(type.getConstructor(Attempts.class).newInstance(attempts));
    }
  }

  /** Runs the body of the INITIALIZE step that this thread is in. */
  public static void runInitializer() {
    try {
      Objects.requireNonNull(INITIALIZER.get()).call();
    } catch (Exception failure) {
      throw new IllegalStateException(failure);
    }
  }

  @Override
  public String perform(Step step, Scope scope) throws Exception {
    switch (step.kind) {
      case CALL:
        return call(step, attempts.ask(step, scope));
      case CLOSE:
        invoke(step, "close", attempts.ask(step, scope));
        return Answers.DONE;
      case INITIALIZE:
        INITIALIZER.set(() -> application.run(step.body, scope));
        try {
          Class.forName(Program.initializedClass(application.program.run, step), true, loader);
          return Answers.DONE;
        } finally {
          INITIALIZER.remove();
        }
      default:
        throw new AssertionError(step.kind);
    }
  }

  private String call(Step step, Question question) throws Exception {
    Shape shape = application.program.setup.services.get(step.number);
    switch (shape) {
      case LEASE:
        try (Lease lease = (Lease) invoke(step, shape.method, question)) {
          return lease == null ? Answers.UNAVAILABLE : lease.answer;
        }
      case FUTURE:
      case SHARED_FUTURE:
        return String.valueOf(Threads.await((Future<?>) invoke(step, shape.method, question)));
      case SUSPEND:
        Suspension.Waiter waiter = new Suspension.Waiter();
        return String.valueOf(waiter.await(invoke(step, shape.method, question, waiter)));
      case PERIODIC:
        return callAtFixedRate(step, question);
      default:
        return (String) invoke(step, shape.method, question);
    }
  }

  private String callAtFixedRate(Step step, Question question) throws Exception {
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(task -> Threads.create("timer", task));
    AtomicInteger periods = new AtomicInteger();
    Runnable task =
        () -> {
          try {
            invoke(step, Shape.PERIODIC.method, question);
          } catch (Exception thrown) {
            throw thrown instanceof RuntimeException
                ? (RuntimeException) thrown
                : new IllegalStateException(thrown);
          } finally {
            if (periods.incrementAndGet() == PERIODS) {
              timer.shutdown();
            }
          }
        };
    try {
      timer.scheduleAtFixedRate(task, 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS).get();
    } catch (CancellationException afterTheLastPeriod) {
      // Shutting the timer down cancels its task.
    } catch (ExecutionException ended) {
      application.note(Damage.PERIODIC_TASK_ENDED, new Failure(ended).text);
    } finally {
      timer.shutdown();
    }
    return Answers.DONE;
  }

  private Object invoke(Step step, String name, Object... arguments) throws Exception {
    Object service = services.get(step.number);
    Method method =
        Stream.of(service.getClass().getDeclaredMethods())
            .filter(each -> each.getName().equals(name))
            .findFirst()
            .orElseThrow();
    try {
      return method.invoke(service, arguments);
    } catch (InvocationTargetException thrown) {
      throw Threads.causeOf(thrown);
    }
  }

  @Override
  public void inspect(Map<Damage, String> damage) {
    attempts.inspect(damage);
  }

  @Override
  public void close() {}
}
