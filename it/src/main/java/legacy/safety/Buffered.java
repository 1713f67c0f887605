package legacy.safety;

import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends through Kafka's own stand-in for a producer. */
public final class Buffered {
  private Buffered() {}

  /** Returns how many records the producer has taken. */
  public static int send() throws InterruptedException, ExecutionException {
    MockProducer<String, String> producer =
        new MockProducer<>(true, new StringSerializer(), new StringSerializer());
    producer.send(new ProducerRecord<>("orders", "order")).get();
    return producer.history().size();
  }
}
