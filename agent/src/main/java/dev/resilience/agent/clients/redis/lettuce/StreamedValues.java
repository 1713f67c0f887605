package dev.resilience.agent.clients.redis.lettuce;

import io.lettuce.core.output.StreamingOutput;
import java.util.Collection;
import java.util.function.IntConsumer;

/**
 * Stands before the subscriber of an output, and reports each value that the server lacks. A
 * reactive command keeps none of its values, and its caller may fill the first before the last has
 * come.
 */
final class StreamedValues<T> extends StreamingOutput.Subscriber<T> {
  private final StreamingOutput<T> output;
  private final StreamingOutput.Subscriber<T> subscriber;
  private final IntConsumer absentAt;

  /** Only the thread that decodes the reply writes it. */
  private int count;

  StreamedValues(StreamingOutput<T> output, IntConsumer absentAt) {
    this.output = output;
    this.absentAt = absentAt;
    subscriber = output.getSubscriber();
    output.setSubscriber(this);
  }

  /** Gives the output its own subscriber back, and returns whether any value has come. */
  boolean end() {
    output.setSubscriber(subscriber);
    return count > 0;
  }

  @Override
  public void onNext(T value) {
    note(value);
    subscriber.onNext(value);
  }

  @Override
  public void onNext(Collection<T> collected, T value) {
    note(value);
    subscriber.onNext(collected, value);
  }

  private void note(T value) {
    int index = count++;
    if (Replies.isAbsent(value)) {
      absentAt.accept(index);
    }
  }
}
