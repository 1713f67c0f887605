package dev.resilience.agent;

import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.runtime.Part;
import dev.resilience.rules.RulesFile;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Configures and closes the agent's parts, one call at a time. The JVM may exit during a reload, so
 * the two come from different threads. No part is configured once closing has begun.
 */
final class Parts {
  /** How long a part that is stuck in a reload may hold up the JVM's exit. */
  private static final long PATIENCE_SECONDS = 5;

  private final List<Part> all;
  private final Events events;
  private final Lock lock = new ReentrantLock();
  private volatile boolean closing;

  Parts(List<Part> all, Events events) {
    this.all = all;
    this.events = events;
  }

  /** One part's fault does not stop the others, but a full heap does, so that all is retried. */
  void configure(RulesFile rules) {
    lock.lock();
    try {
      for (Part part : all) {
        try {
          if (!closing) {
            part.configure(rules);
          }
        } catch (RuntimeException | Error fault) {
          if (Events.isLackOfMemory(fault)) {
            throw fault;
          }
          events.fault(part.getClass().getSimpleName(), fault);
        }
      }
    } finally {
      lock.unlock();
    }
  }

  void close() {
    closing = true;
    try {
      if (lock.tryLock() || lock.tryLock(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
        try {
          all.forEach(this::close);
        } finally {
          lock.unlock();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void close(Part part) {
    try {
      part.close();
    } catch (Throwable fault) {
      events.fault(part.getClass().getSimpleName(), fault);
    }
  }
}
