package dev.resilience.agent.observe.view;

import dev.resilience.agent.guard.stats.TransitionEvent;
import dev.resilience.agent.observe.json.Json;
import dev.resilience.agent.observe.log.Lines;
import dev.resilience.agent.policy.breaker.Transition;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.rules.LogSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Keeps the latest events that matter in an incident, and counts reloads. This object's monitor
 * guards its state.
 */
public final class RecentEvents implements Consumer<Event> {
  private static final int KEPT = 500;

  private final Deque<Event> events = new ArrayDeque<>();
  private long bytes;
  private long lastId;
  private long reloads;
  private long rejections;

  @Override
  public void accept(Event event) {
    Transition transition = TransitionEvent.transitionOf(event);
    boolean reloaded = event.type.equals("reload") && event.rule == null;
    if (reloaded
        || event.type.equals("condition")
        || (transition != null && !transition.routine)
        || event.level.compareTo(LogSettings.Level.WARN) >= 0) {
      keep(event, reloaded);
    }
  }

  private synchronized void keep(Event event, boolean reloaded) {
    if (reloaded) {
      reloads++;
    } else if (event.type.equals("rules-rejected")) {
      rejections++;
    }
    events.add(event);
    lastId++;
    bytes += HeapBudget.sizeOf(event.message);
    while (events.size() > KEPT || bytes > HeapBudget.SMALL_CACHE.bytes) {
      bytes -= HeapBudget.sizeOf(events.removeFirst().message);
    }
  }

  public synchronized long reloads() {
    return reloads;
  }

  public synchronized long rejectedFiles() {
    return rejections;
  }

  public synchronized long lastId() {
    return lastId;
  }

  /** Returns the kept events that came after this one, by their ids, which count from 1. */
  public synchronized SortedMap<Long, Event> after(long id) {
    SortedMap<Long, Event> later = new TreeMap<>();
    Iterator<Event> newestFirst = events.descendingIterator();
    for (long next = lastId; next > id && newestFirst.hasNext(); next--) {
      later.put(next, newestFirst.next());
    }
    return later;
  }

  /** Lists the events, oldest first. */
  public Json json() {
    return new Json().addEach("events", after(0).entrySet(), RecentEvents::json);
  }

  public static Json json(Map.Entry<Long, Event> numbered) {
    return Lines.json(numbered.getValue()).add("id", numbered.getKey());
  }
}
