package dev.resilience.agent.runtime;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a thread is inside a class's static initializer. A class whose initializer fails is
 * lost for the life of the JVM, and one that is given a fallback keeps it for as long.
 */
public final class StaticInitializers {
  private StaticInitializers() {}

  /** Whether the current thread is in an initializer. Each rejection asks, so this is quick. */
  public static boolean areRunningHere() {
    return CallerClasses.mayBeInitializing() && areIn(new Throwable().getStackTrace());
  }

  /**
   * Answers the same, given an exception that the thread has just made, without a new stack walk.
   */
  public static boolean areRunningAt(Throwable justMade) {
    Object[] frames = CallerClasses.framesOf(justMade);
    return (frames == null || CallerClasses.anyIsUninitialized(frames)) && areRunningHere();
  }

  /** Whether a thread is in an initializer, where it may wait for an async call that it began. */
  public static boolean areAwaitingOn(Thread thread) {
    if (thread == Thread.currentThread()) {
      return areRunningHere();
    }
    Thread.State state = thread.getState();
    return (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING)
        && areIn(Privileged.get(thread::getStackTrace));
  }

  /** Whether a class's initializer has ended. Asking does not run it. */
  public static boolean isInitialized(Class<?> type) {
    return !CallerClasses.isUninitialized(type);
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

    /**
     * Reads the arrays in which HotSpot keeps an exception's frames. It gives null on other JVMs.
     */
    private static final MethodHandle BACKTRACE = findBacktrace();

    private static MethodHandle findBacktrace() {
      try {
        return Access.lookup().findGetter(Throwable.class, "backtrace", Object.class);
      } catch (ReflectiveOperationException | RuntimeException otherJvm) {
        return MethodHandles.dropArguments(
            MethodHandles.constant(Object.class, null), 0, Throwable.class);
      }
    }

    /**
     * Returns nested arrays that hold the frames' classes, or null if they are not in that form.
     */
    static Object @Nullable [] framesOf(Throwable thrown) {
      try {
        Object[] parts = (Object[]) (Object) BACKTRACE.invokeExact(thrown);
        return parts != null && ((Object[]) parts[2])[0] instanceof Class ? parts : null;
      } catch (Throwable otherForm) {
        return null;
      }
    }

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
      return anyIsUninitialized(READER.getClassContext());
    }

    static boolean anyIsUninitialized(Object[] frames) {
      Object previous = null;
      for (Object each : frames) {
        if (each != previous && each instanceof Class && isUninitialized((Class<?>) each)) {
          return true;
        }
        if (each instanceof Object[] && anyIsUninitialized((Object[]) each)) {
          return true;
        }
        previous = each;
      }
      return false;
    }

    private static boolean isUninitialized(Class<?> type) {
      boolean[] known = INITIALIZED.get(type);
      try {
        if (!known[0] && !(boolean) IS_UNINITIALIZED.invokeExact(type)) {
          known[0] = true;
        }
        return !known[0];
      } catch (Throwable unknown) {
        return true;
      }
    }
  }
}
