package dev.resilience.agent.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Looks down an exception's causes. Classes go by name, since the agent cannot see most. */
public final class Causes {
  /** Also ends a chain that loops. */
  private static final int MAX_DEPTH = 32;

  private Causes() {}

  /** The exception itself, then its causes. */
  public static List<Throwable> of(Throwable thrown) {
    List<Throwable> chain = new ArrayList<>(4);
    for (Throwable next = thrown;
        next != null && chain.size() < MAX_DEPTH;
        next = next.getCause()) {
      chain.add(next);
    }
    return chain;
  }

  public static boolean include(@Nullable Throwable thrown, Class<?> type) {
    if (thrown != null) {
      for (Throwable cause : of(thrown)) {
        if (type.isInstance(cause)) {
          return true;
        }
      }
    }
    return false;
  }

  public static boolean includeAny(Throwable thrown, List<String> classNames) {
    for (String name : classNames) {
      for (Throwable cause : of(thrown)) {
        if (isA(cause, name)) {
          return true;
        }
      }
    }
    return false;
  }

  /** A name with no package matches in any; a nested class may follow {@code $} or a dot. */
  public static boolean isA(Throwable thrown, String className) {
    String wanted = className.replace('$', '.');
    for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
      String name = type.getName().replace('$', '.');
      if (name.equals(wanted) || (wanted.indexOf('.') < 0 && name.endsWith("." + wanted))) {
        return true;
      }
    }
    return false;
  }

  /** Throws the error of a full heap or stack, if reflection or linking has wrapped one. */
  public static void rethrowLackOfRoom(Throwable thrown) {
    for (Throwable cause : of(thrown)) {
      if (cause instanceof OutOfMemoryError || cause instanceof StackOverflowError) {
        throw (Error) cause;
      }
    }
  }

  /** Returns what to throw for the failure of a method handle that throws nothing checked. */
  public static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error) {
      throw (Error) thrown;
    }
    return thrown instanceof RuntimeException
        ? (RuntimeException) thrown
        : new IllegalStateException(thrown);
  }

  /** What a future failed with, out of the wrapper that its dependents see. */
  public static Throwable unwrap(Throwable thrown) {
    Throwable cause = thrown.getCause();
    return thrown instanceof CompletionException && cause != null ? cause : thrown;
  }
}
