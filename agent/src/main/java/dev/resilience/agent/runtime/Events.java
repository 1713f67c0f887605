package dev.resilience.agent.runtime;

import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Hands events to whoever listens, and keeps count of the agent's own faults. */
public final class Events {
  private final List<Consumer<Event>> listeners = new CopyOnWriteArrayList<>();
  private final SeenTexts said = new SeenTexts();
  private final SeenTexts faultPlaces = new SeenTexts();
  private final LongAdder faults = new LongAdder();

  /** A listener runs on the application's threads, at times under a lock, so it only enqueues. */
  public void listen(Consumer<Event> listener) {
    listeners.add(listener);
  }

  public void emit(Event event) {
    for (Consumer<Event> listener : listeners) {
      listener.accept(event);
    }
  }

  /** Emits an event unless one with the same text has been. */
  public void emitOnce(Event event) {
    if (said.isNew(event.toString())) {
      emit(event);
    }
  }

  /** Says once that some calls go without a protection that the rules ask for. */
  public void warnOfNoEffect(String message) {
    emitOnce(Event.of(Level.WARN, "no-effect", message));
  }

  /** Says once that some calls go without a protection that this rule asks for. */
  public void warnOfNoEffect(Rule rule, String message) {
    emitOnce(Event.of(Level.WARN, "no-effect", rule, message));
  }

  /** Counts a fault in the agent, and logs the first one at each place. It throws nothing. */
  public void fault(Object place, Throwable fault) {
    try {
      if (fault instanceof VirtualMachineError || isLackOfMemory(fault)) {
        return; // The application ran out of stack or heap while we happened to be on top.
      }
      faults.increment();
      if (faultPlaces.isNew(place.toString())) {
        emit(
            Event.of(
                Level.ERROR,
                "fault",
                "agent fault in "
                    + place
                    + "; the application goes on without that protection: "
                    + trace(fault)));
      }
    } catch (Throwable noRoomToSaySo) {
      // The heap or the stack is full, and the caller has its own work to finish.
    }
  }

  void faultOfThisThread(Throwable fault) {
    try {
      fault(Thread.currentThread().getName(), fault);
    } catch (Throwable noRoomToSaySo) {
      // Java 8 allocates to give a thread's name.
    }
  }

  /** The JVM wraps an OutOfMemoryError that it meets while it links a lambda. */
  public static boolean isLackOfMemory(Throwable fault) {
    try {
      return fault instanceof OutOfMemoryError || fault.getCause() instanceof OutOfMemoryError;
    } catch (Throwable noRoomToAsk) {
      return true;
    }
  }

  public long faults() {
    return faults.sum();
  }

  /** Leaves out the messages, which may quote a URL, SQL or an argument. */
  private static String trace(Throwable fault) {
    StringJoiner text = new StringJoiner(", caused by ");
    for (Throwable cause : Causes.of(fault)) {
      StackTraceElement[] frames = cause.getStackTrace();
      String what = cause instanceof LinkageError ? cause.toString() : cause.getClass().getName();
      text.add(what + " at " + Arrays.asList(frames).subList(0, Math.min(4, frames.length)));
    }
    return text.toString();
  }

  /** Remembers a hash of each text, so that its size does not depend on how long the texts are. */
  private static final class SeenTexts {
    private static final int BYTES_EACH = 64;

    private final int most = HeapBudget.SMALL_CACHE.count(BYTES_EACH, 20_000);
    private final Set<Long> hashes = ConcurrentHashMap.newKeySet();

    boolean isNew(String text) {
      long hash = 0;
      for (int i = 0; i < text.length(); i++) {
        hash = (hash + text.charAt(i)) * 0x9E3779B97F4A7C15L;
        hash ^= hash >>> 32;
      }
      return hashes.size() < most && hashes.add(hash);
    }
  }
}
