package dev.resilience.agent.guard.call;

import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.rules.InjectSettings;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The fault that a drill puts in place of a target's answer. */
final class Injection {

  private Injection() {}

  static boolean strikes(InjectSettings inject) {
    return ThreadLocalRandom.current().nextDouble(100) < inject.rate;
  }

  /** The injected exception, or null, after a warning, if the call cannot throw it. */
  static @Nullable Throwable exception(Call call, String className) {
    WovenMethod method = call.operation().woven;
    String problem;
    try {
      Class<? extends Throwable> type = load(className, method).asSubclass(Throwable.class);
      if (RuntimeException.class.isAssignableFrom(type)
          || Error.class.isAssignableFrom(type)
          || call.operation().mayThrow(type)) {
        Throwable fault =
            call.operation().injectedException(type, call.guard().says("injected this fault"));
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

  private static Class<?> load(String className, WovenMethod method) throws ClassNotFoundException {
    ClassLoader loader = method.type().getClassLoader();
    try {
      return Class.forName(className, false, loader);
    } catch (ClassNotFoundException e) {
      return Class.forName(className, false, Thread.currentThread().getContextClassLoader());
    }
  }
}
