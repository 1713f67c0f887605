package dev.resilience.agent.guard;

import dev.resilience.rules.InjectSettings;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The fault that a drill puts in place of a target's answer. */
final class Injection {
  /** These are judged by their SQLState. With none, the fault would pass for a healthy answer. */
  private static final List<String> STATELESS_SQL =
      Arrays.asList(
          "java.sql.SQLException",
          "java.sql.SQLTransientException",
          "java.sql.SQLNonTransientException",
          "java.sql.SQLTransientConnectionException",
          "java.sql.SQLNonTransientConnectionException");

  private static final String LOST_CONNECTION = "08006";

  private Injection() {}

  static boolean strikes(InjectSettings inject) {
    return ThreadLocalRandom.current().nextDouble(100) < inject.rate;
  }

  /** The injected exception, or null, after a warning, if the call cannot throw it. */
  static @Nullable Throwable exception(Call call, String className) {
    Reentry method = call.operation().reentry;
    String problem;
    try {
      Class<? extends Throwable> type = load(className, method).asSubclass(Throwable.class);
      if (RuntimeException.class.isAssignableFrom(type)
          || Error.class.isAssignableFrom(type)
          || call.operation().mayThrow(type)) {
        Throwable fault = instantiate(type, call.guard().says("injected this fault"));
        fault.addSuppressed(new Injected());
        return fault;
      }
      problem = "the call does not declare it";
    } catch (ClassNotFoundException | ClassCastException | LinkageError e) {
      problem = "the application has no such exception class";
    } catch (ReflectiveOperationException e) {
      problem = "it has no public constructor that takes a message or nothing";
    }
    call.warnOnce("cannot inject " + className + ": " + problem);
    return null;
  }

  private static Class<?> load(String className, Reentry method) throws ClassNotFoundException {
    ClassLoader loader = method.type().getClassLoader();
    try {
      return Class.forName(className, false, loader);
    } catch (ClassNotFoundException e) {
      return Class.forName(className, false, Thread.currentThread().getContextClassLoader());
    }
  }

  private static Throwable instantiate(Class<? extends Throwable> type, String message)
      throws ReflectiveOperationException {
    if (STATELESS_SQL.contains(type.getName())) {
      return type.getConstructor(String.class, String.class).newInstance(message, LOST_CONNECTION);
    }
    try {
      return type.getConstructor(String.class).newInstance(message);
    } catch (NoSuchMethodException e) {
      return type.getConstructor().newInstance();
    }
  }
}
