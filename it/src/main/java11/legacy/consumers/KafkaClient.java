package legacy.consumers;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;

/** Kafka consumers, each in a group that is named after its topic. */
public final class KafkaClient implements BrokerClient {
  /** The offsets of the style "ownOffsets", which keeps them outside Kafka. */
  private static final Map<TopicPartition, Long> STORED = new ConcurrentHashMap<>();

  @Override
  public void send(String address, String topic, List<String> bodies) {
    Map<String, Object> settings = Map.of("bootstrap.servers", address, "linger.ms", 100);
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (String body : bodies) {
        var unused = producer.send(new ProducerRecord<>(topic, body));
      }
    }
  }

  /**
   * The style is "spring", "transaction", "seek", "seekAndGoOn", "copy", "twoLoops", "ownOffsets",
   * "skip" or "skipAndCommitOffsets". It may end in "Briefly", for a short poll interval, and
   * before that in "NewProtocol".
   */
  @Override
  public AutoCloseable consume(String address, String topic, String style, Handler handler) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", address);
    settings.put("group.id", topic);
    settings.put("auto.offset.reset", "earliest");
    settings.put("key.deserializer", StringDeserializer.class);
    settings.put("value.deserializer", StringDeserializer.class);
    settings.put("max.poll.interval.ms", style.endsWith("Briefly") ? 4000 : 300_000);
    if (style.contains("NewProtocol")) {
      settings.put("group.protocol", "consumer");
    } else {
      settings.put("heartbeat.interval.ms", 200);
    }
    if (style.startsWith("spring")) {
      return InSpring.start(settings, topic, handler);
    }
    settings.put("enable.auto.commit", !style.startsWith("skipAndCommitOffsets"));
    Consumer<String, String> consumer = new KafkaConsumer<>(settings);
    if (style.equals("ownOffsets")) {
      TopicPartition partition = new TopicPartition(topic, 0);
      consumer.assign(List.of(partition));
      consumer.seek(partition, STORED.getOrDefault(partition, 0L));
    } else {
      consumer.subscribe(List.of(topic), new Rebalances(handler));
    }
    if (style.equals("transaction")) {
      return Consumers.loop(() -> pollInTransactions(address, consumer, handler), consumer::wakeup);
    }
    return Consumers.loop(() -> poll(consumer, style, handler), consumer::wakeup);
  }

  private static void poll(Consumer<String, String> consumer, String style, Handler handler)
      throws InterruptedException {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    try (consumer) {
      try {
        while (true) {
          ConsumerRecords<String, String> records = consumer.poll(Duration.ofHours(1));
          if (!consumer.paused().isEmpty()) {
            handler.note("found a partition paused");
          }
          if (style.equals("copy")) {
            handleSlowly(records, handler);
            continue;
          }
          if (style.equals("seekAndGoOn")) {
            passOverRecordsAfterFailure(consumer, records, handler);
            continue;
          }
          for (ConsumerRecord<String, String> record : records) {
            TopicPartition partition = new TopicPartition(record.topic(), record.partition());
            if (!handler.tryToHandle(record.value()) && style.startsWith("seek")) {
              consumer.seek(partition, record.offset());
              break;
            }
            offsets.put(partition, new OffsetAndMetadata(record.offset() + 1));
            STORED.put(partition, record.offset() + 1);
          }
          if (style.equals("twoLoops")) {
            records.forEach(record -> handler.note("after " + record.value()));
          }
        }
      } finally {
        if (style.startsWith("skipAndCommitOffsets")) {
          consumer.commitSync(offsets);
        }
      }
    }
  }

  /** Seeks back to the second record that fails, and lets the loop run to its end. */
  private static void passOverRecordsAfterFailure(
      Consumer<String, String> consumer, ConsumerRecords<String, String> records, Handler handler) {
    int failures = 0;
    for (ConsumerRecord<String, String> record : records) {
      if (failures < 2 && !handler.tryToHandle(record.value()) && ++failures == 2) {
        consumer.seek(new TopicPartition(record.topic(), record.partition()), record.offset());
      }
    }
  }

  /** Copies the batch, and after a failure pauses for longer than the "medium" circuit is open. */
  private static void handleSlowly(ConsumerRecords<String, String> records, Handler handler)
      throws InterruptedException {
    List<String> bodies = new ArrayList<>();
    records.forEach(record -> bodies.add(record.value()));
    for (String body : bodies) {
      if (!handler.tryToHandle(body) && body.equals("m0")) {
        Thread.sleep(3000);
      }
    }
  }

  private static void pollInTransactions(
      String address, Consumer<String, String> consumer, Handler handler) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", address, "transactional.id", "id", "transaction.timeout.ms", 1000);
    try (consumer;
        KafkaProducer<String, String> producer =
            new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      while (true) {
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofHours(1))) {
          producer.beginTransaction();
          handler.handle(record.value());
          producer.commitTransaction();
        }
      }
    }
  }

  /** Notes each assignment of a partition. */
  private static final class Rebalances implements ConsumerRebalanceListener {
    private final Handler handler;

    Rebalances(Handler handler) {
      this.handler = handler;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      partitions.forEach(partition -> handler.note("assigned"));
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}
  }

  /** This is a class of its own, so that the others run without Spring. */
  private static final class InSpring {
    static AutoCloseable start(Map<String, Object> settings, String topic, Handler handler) {
      ContainerProperties properties = new ContainerProperties(topic);
      properties.setMessageListener(
          (MessageListener<String, String>) record -> handler.handle(record.value()));
      properties.setConsumerRebalanceListener(new Rebalances(handler));
      properties.setShutdownTimeout(3_600_000);
      KafkaMessageListenerContainer<String, String> container =
          new KafkaMessageListenerContainer<>(
              new DefaultKafkaConsumerFactory<String, String>(settings), properties);
      container.start();
      return container::stop;
    }
  }
}
