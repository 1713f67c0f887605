package dev.resilience.agent.protocols.http.queue;

import java.io.File;

/** A request that is on disk, and whose writer has not been answered yet. */
public final class Receipt {
  private final Entry entry;
  private final CallSpan span;

  /** This is made beforehand, since withdrawing has to work when the heap is full. */
  private final File file;

  Receipt(Entry entry, CallSpan span) {
    this.entry = entry;
    this.span = span;
    this.file = entry.file.toFile();
  }

  /** How much longer the 202 has to be held. Other deliveries rely on its not coming sooner. */
  long holdNanos() {
    return span.endNanos - System.nanoTime();
  }

  /**
   * Records that the writer stops waiting now. If this returns false, the 202 has to be held still.
   */
  boolean endHold() {
    return holdNanos() <= 0
        || History.record(entry, CallSpan.between(span.startNanos, System.nanoTime()));
  }

  /** Takes the request out of the queue. Returns false if its delivery has begun. */
  public boolean withdraw() {
    return file.delete();
  }
}
