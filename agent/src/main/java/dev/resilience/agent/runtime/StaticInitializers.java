package dev.resilience.agent.runtime;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Tells whether a thread is inside a class's static initializer. A class whose initializer fails is
 * lost for the life of the JVM, and one that is given a fallback keeps it for as long.
 */
public final class StaticInitializers {
  private StaticInitializers() {}

  /** Whether the current thread is inside one. Every rejection asks, so it is made to be quick. */
  public static boolean areRunningHere() {
    return CallerClasses.mayBeInitializing() && areIn(new Throwable().getStackTrace());
  }

  /** Whether a thread is inside one, where it may be waiting for an async call that it began. */
  public static boolean areAwaitingOn(Thread thread) {
    if (thread == Thread.currentThread()) {
      return areRunningHere();
    }
    Thread.State state = thread.getState();
    return (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING)
        && areIn(Privileged.get(thread::getStackTrace));
  }

  public static boolean areIn(StackTraceElement[] trace) {
    for (StackTraceElement frame : trace) {
      if (frame.getMethodName().equals("<clinit>")) {
        return true;
      }
    }
    return false;
  }

  /** Looks at the classes on the stack, which costs a fraction of a stack trace. */
  private static final class CallerClasses extends SecurityManager {
    private static final CallerClasses READER = Privileged.get(CallerClasses::new);

    /** Takes a class, and returns whether its initialization has yet to end. */
    private static final MethodHandle IS_UNINITIALIZED = findTest();

    /**
     * Remembers the classes whose initialization has ended, which spares a native call for each.
     */
    private static final ClassValue<boolean[]> INITIALIZED =
        new ClassValue<boolean[]>() {
          @Override
          protected boolean[] computeValue(Class<?> type) {
            return new boolean[1];
          }
        };

    private static MethodHandle findTest() {
      for (String name : new String[] {"jdk.internal.misc.Unsafe", "sun.misc.Unsafe"}) {
        try {
          Class<?> type = Privileged.get(() -> Class.forName(name));
          return Access.lookup()
              .findVirtual(
                  type, "shouldBeInitialized", MethodType.methodType(boolean.class, Class.class))
              .bindTo(Access.lookup().findStaticGetter(type, "theUnsafe", type).invoke());
        } catch (Throwable absent) {
          // Java 8 has only the second class. With neither, every class is suspected.
        }
      }
      return MethodHandles.dropArguments(
          MethodHandles.constant(boolean.class, true), 0, Class.class);
    }

    static boolean mayBeInitializing() {
      Class<?> previous = null;
      for (Class<?> type : READER.getClassContext()) {
        if (type != previous) {
          boolean[] known = INITIALIZED.get(type);
          if (!known[0]) {
            if (isUninitialized(type)) {
              return true;
            }
            known[0] = true;
          }
        }
        previous = type;
      }
      return false;
    }

    private static boolean isUninitialized(Class<?> type) {
      try {
        return (boolean) IS_UNINITIALIZED.invokeExact(type);
      } catch (Throwable unknown) {
        return true;
      }
    }
  }
}
