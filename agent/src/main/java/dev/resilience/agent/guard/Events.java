package dev.resilience.agent.guard;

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
  private static final int MAX_REMEMBERED = 20_000;

  private final List<Consumer<Event>> listeners = new CopyOnWriteArrayList<>();
  private final Set<String> said = ConcurrentHashMap.newKeySet();
  private final Set<String> faultPlaces = ConcurrentHashMap.newKeySet();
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
    if (isNew(said, event.toString())) {
      emit(event);
    }
  }

  /** Says once that some calls go without a protection that the rules ask for. */
  public void warnOfNoEffect(String message) {
    emitOnce(Event.of(Level.WARN, "no-effect", message));
  }

  /** The same about one rule. */
  public void warnOfNoEffect(Rule rule, String message) {
    emitOnce(Event.of(Level.WARN, "no-effect", rule, message));
  }

  /** Counts a fault in the agent, and logs the first one at each place. */
  public void fault(Object place, Throwable fault) {
    if (fault instanceof VirtualMachineError) {
      return; // The application ran out of stack or heap while we happened to be on top.
    }
    faults.increment();
    if (isNew(faultPlaces, place.toString())) {
      emit(
          Event.of(
              Level.ERROR,
              "fault",
              "agent fault in "
                  + place
                  + "; the application goes on without that protection: "
                  + trace(fault)));
    }
  }

  public long faults() {
    return faults.sum();
  }

  private static boolean isNew(Set<String> known, String text) {
    return known.size() < MAX_REMEMBERED && known.add(text);
  }

  /** Without messages, which may quote a URL, SQL or an argument. */
  private static String trace(Throwable fault) {
    StringJoiner text = new StringJoiner(", caused by ");
    for (Throwable cause : Causes.of(fault)) {
      StackTraceElement[] frames = cause.getStackTrace();
      String what = cause instanceof LinkageError ? cause.toString() : cause.getClass().getName();
      text.add(what + " at " + Arrays.asList(frames).subList(0, Math.min(4, frames.length)));
    }
    return text.toString();
  }
}
