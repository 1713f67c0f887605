package dev.resilience.agent.spi;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A library that stopping one thread would break for other threads too. Clients declare these. */
public final class FragileCode {
  /** What a stop must not do while the thread is inside the library. */
  public enum Harm {
    /** An interrupt can close a file that all its users share. */
    INTERRUPT,
    /** An interrupt or a closed socket ends a connection that other threads share. */
    INTERRUPT_OR_CLOSED_SOCKET
  }

  private static volatile List<FragileCode> declared = Collections.emptyList();

  /** The library's name, for the log. */
  public final String name;

  public final Harm harm;
  private final String classPrefix;
  private final String methodPrefix;

  public FragileCode(String name, String classPrefix, Harm harm) {
    this(name, classPrefix, "", harm);
  }

  /** Describes code of which only the methods with this prefix are fragile. */
  public FragileCode(String name, String classPrefix, String methodPrefix, Harm harm) {
    this.methodPrefix = methodPrefix;
    this.name = name;
    this.classPrefix = classPrefix;
    this.harm = harm;
  }

  /** Must come before any call is stopped. */
  public static void declare(List<FragileCode> libraries) {
    declared = libraries;
  }

  /** The library that a frame belongs to, also where it has been moved under another package. */
  public static @Nullable FragileCode at(StackTraceElement frame) {
    for (FragileCode library : declared) {
      if (frame.getClassName().contains(library.classPrefix)
          && frame.getMethodName().startsWith(library.methodPrefix)) {
        return library;
      }
    }
    return null;
  }
}
