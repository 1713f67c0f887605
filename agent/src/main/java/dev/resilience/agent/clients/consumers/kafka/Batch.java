package dev.resilience.agent.clients.consumers.kafka;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** The records of one poll, and how far the application's loop has come through them. */
final class Batch {
  final ConsumerRecords<?, ?> records;

  /** How many records the iterator in use has given out. It is 0 outside any loop. */
  int begun;

  /** Whether the application has moved the consumer since the poll, as after a failed record. */
  boolean wasSought;

  /** The most records that any iterator has given out. */
  private int seen;

  /** No iterator gives out more records than this. */
  private int limit = Integer.MAX_VALUE;

  private int timesEnded;

  Batch(ConsumerRecords<?, ?> records) {
    this.records = records;
  }

  /** Outside a loop the application may be working on any of the records, so none counts. */
  int recordsHandled() {
    return Math.max(0, begun - 1);
  }

  /** Whether a loop is under way, and the application has seen none of the records ahead of it. */
  boolean isInFirstLoop() {
    return begun > 0 && begun == seen;
  }

  /** Keeps the records that were handed back unseen out of later loops too. */
  void hideUnseen() {
    limit = seen;
  }

  /** Has the iterators that exist now give no further record. */
  void endIterations() {
    timesEnded++;
  }

  /** Returns each partition's first offset among the records from this index on, in their order. */
  Map<TopicPartition, Long> offsetsFrom(int index) {
    Map<TopicPartition, Long> offsets = new LinkedHashMap<>();
    int skipped = index;
    for (TopicPartition partition : records.partitions()) {
      List<? extends ConsumerRecord<?, ?>> ofPartition = records.records(partition);
      if (skipped < ofPartition.size()) {
        offsets.put(partition, ofPartition.get(skipped).offset());
      }
      skipped = Math.max(0, skipped - ofPartition.size());
    }
    return offsets;
  }

  /** Returns an iterator that waits between records, and ends if the rest is handed back. */
  Iterator<Object> follow(Iterator<?> plain, PolledRecords polled) {
    int timesEndedAtStart = timesEnded;
    return new Iterator<Object>() {
      private int given;

      @Override
      public boolean hasNext() {
        // A loop that begins after a hand-back only takes stock, as an error handler does.
        if (given > 0 && timesEnded == 0 && plain.hasNext()) {
          begun = given;
          polled.awaitNextRecord(Batch.this);
        }
        boolean more = timesEnded == timesEndedAtStart && given < limit && plain.hasNext();
        if (!more) {
          begun = 0;
        }
        return more;
      }

      @Override
      public Object next() {
        Object record = plain.next();
        begun = ++given;
        seen = Math.max(seen, given);
        return record;
      }
    };
  }
}
