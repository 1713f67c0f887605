package dev.resilience.agent.clients.consumers.kafka;

import java.util.Iterator;

/** Goes through a batch, waits between its records, and ends if the rest has been handed back. */
final class WaitingIterator implements Iterator<Object> {
  private final Iterator<?> plain;
  private final PolledRecords polled;
  private final Batch batch;
  private final int timesEndedAtStart;
  private int given;

  WaitingIterator(Iterator<?> plain, PolledRecords polled, Batch batch) {
    this.plain = plain;
    this.polled = polled;
    this.batch = batch;
    this.timesEndedAtStart = batch.timesEnded();
  }

  @Override
  public boolean hasNext() {
    // A loop that begins after a hand-back only takes stock, as an error handler does.
    if (given > 0 && batch.timesEnded() == 0 && plain.hasNext()) {
      batch.reached(given);
      polled.awaitNextRecord(batch);
    }
    boolean more = batch.timesEnded() == timesEndedAtStart && plain.hasNext();
    if (!more) {
      batch.reached(0);
    }
    return more;
  }

  @Override
  public Object next() {
    Object record = plain.next();
    batch.reached(++given);
    return record;
  }
}
