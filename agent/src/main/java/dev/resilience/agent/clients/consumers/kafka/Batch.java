package dev.resilience.agent.clients.consumers.kafka;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The records of one poll, and how far the application's loop has come through them. */
final class Batch {
  private final ConsumerRecords<?, ?> records;

  /** How many records the iterator in use has given out. It is 0 outside any loop. */
  private int begun;

  private int timesEnded;

  Batch(ConsumerRecords<?, ?> records) {
    this.records = records;
  }

  boolean isOf(@Nullable Object candidate) {
    return records == candidate;
  }

  void reached(int count) {
    begun = count;
  }

  boolean isBeingIterated() {
    return begun > 0;
  }

  int recordsBegun() {
    return begun;
  }

  /** Outside a loop the application may be working on any of the records, so none counts. */
  int recordsHandled() {
    return Math.max(0, begun - 1);
  }

  /** Has the iterators that exist now give no further record. */
  void endIterations() {
    timesEnded++;
  }

  int timesEnded() {
    return timesEnded;
  }

  /** Names the record that is being handled or, outside a loop, the batch's first. */
  @Nullable String positionInHand() {
    int index = recordsHandled();
    for (TopicPartition partition : records.partitions()) {
      List<? extends ConsumerRecord<?, ?>> ofPartition = records.records(partition);
      if (index < ofPartition.size()) {
        return partition + "@" + ofPartition.get(index).offset();
      }
      index -= ofPartition.size();
    }
    return null;
  }

  /** Returns each partition's first offset among the records from this index on. */
  Map<TopicPartition, Long> offsetsFrom(int index) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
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
}
