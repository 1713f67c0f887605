package legacy.brokers;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import legacy.stores.StoreClient;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends ids to the topic "ids". The static methods work on senders that a test has named. */
public final class KafkaSender implements StoreClient {
  private static final String TOPIC = "ids";
  private static final Map<String, KafkaSender> NAMED = new ConcurrentHashMap<>();
  private static long readUpTo;

  private final int port;
  private final KafkaProducer<String, String> producer;
  private final Map<String, Future<RecordMetadata>> futures = new ConcurrentHashMap<>();
  private final List<String> callbacks = new CopyOnWriteArrayList<>();

  public KafkaSender(int port) {
    this(port, "");
  }

  private KafkaSender(int port, String setting) {
    this.port = port;
    Properties settings = settings(port);
    settings.put("enable.idempotence", String.valueOf(!setting.equals("acks=0")));
    if (!setting.isEmpty()) {
      settings.put(setting.split("=", -1)[0], setting.split("=", -1)[1]);
    }
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    if (settings.containsKey("transactional.id")) {
      producer.initTransactions();
    }
  }

  private static Properties settings(int port) {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", "127.0.0.1:" + port);
    return settings;
  }

  @Override
  public void write(String id) throws Exception {
    get(producer.send(new ProducerRecord<>(TOPIC, id)));
  }

  @Override
  public void misuse() throws Exception {
    get(producer.send(new ProducerRecord<>("no such name!", "")));
  }

  @Override
  public boolean catches(Throwable thrown) {
    return thrown instanceof KafkaException;
  }

  @Override
  public void close() {
    producer.close();
  }

  private static String get(Future<RecordMetadata> future) throws Exception {
    try {
      return future.get().hasOffset() ? "ok" : "no offset";
    } catch (ExecutionException failed) {
      throw (Exception) Objects.requireNonNull(failed.getCause());
    }
  }

  /** The setting is empty or has the form "key=value". */
  public static void open(String name, int port, String setting) {
    NAMED.put(name, new KafkaSender(port, setting));
  }

  private static KafkaSender named(String name) {
    return Objects.requireNonNull(NAMED.get(name));
  }

  public static void send(String name, String id) {
    KafkaSender sender = named(name);
    sender.futures.put(
        id,
        sender.producer.send(
            new ProducerRecord<>(TOPIC, id),
            (metadata, failure) ->
                sender.callbacks.add(
                    id + (failure == null ? " ok" : " failed for " + metadata.topic()))));
  }

  public static String await(String name, String id) throws Exception {
    return get(Objects.requireNonNull(named(name).futures.get(id)));
  }

  public static String sendAndWait(String name, String id) throws Exception {
    send(name, id);
    return await(name, id);
  }

  /** Polls the topic, and sends the id under the rule once the test says so. */
  public static void sendAsConsumer(String name, String rule, String id) throws Exception {
    try (KafkaConsumer<String, String> consumer = consumerFrom(named(name).port, 0)) {
      Iterator<ConsumerRecord<String, String>> records;
      do {
        records = consumer.poll(Duration.ofMillis(100)).iterator();
      } while (!records.hasNext());
      records.next();
      MessageInHand.hold(rule);
      sendAndWait(name, id);
    }
  }

  /** The first callback is slow, so that any later one that does not wait for it overtakes it. */
  public static void sendNumbers(String name, int count) {
    KafkaSender sender = named(name);
    for (int i = 0; i < count; i++) {
      int number = i;
      Future<?> unused =
          sender.producer.send(
              new ProducerRecord<>(TOPIC, "number"),
              (metadata, failure) -> {
                LockSupport.parkNanos(number == 0 ? 200_000_000 : 0);
                sender.callbacks.add(String.valueOf(number));
              });
    }
  }

  public static String sendToPartition(String name, int partition) throws Exception {
    return get(named(name).producer.send(new ProducerRecord<>(TOPIC, partition, "", "")));
  }

  public static void sendInTransaction(String name, String id) throws Exception {
    named(name).producer.beginTransaction();
    sendAndWait(name, id);
    named(name).producer.commitTransaction();
  }

  public static void flush(String name) {
    named(name).producer.flush();
  }

  public static List<String> callbacks(String name) {
    return new ArrayList<>(named(name).callbacks);
  }

  public static boolean isWaitingForMetadata(String name) {
    return Stacks.waitIn("waitOnMetadata");
  }

  private static KafkaConsumer<String, String> consumerFrom(int port, long offset) {
    Properties settings = settings(port);
    settings.put("fetch.max.wait.ms", "10");
    KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    TopicPartition partition = new TopicPartition(TOPIC, 0);
    consumer.assign(Collections.singletonList(partition));
    consumer.seek(partition, offset);
    return consumer;
  }

  /** Returns the ids that have been stored since the last call. */
  public static synchronized List<String> takeAll(int port) {
    TopicPartition partition = new TopicPartition(TOPIC, 0);
    List<TopicPartition> partitions = Collections.singletonList(partition);
    List<String> ids = new ArrayList<>();
    try (KafkaConsumer<String, String> consumer = consumerFrom(port, readUpTo)) {
      long end = Objects.requireNonNull(consumer.endOffsets(partitions).get(partition));
      while (consumer.position(partition) < end) {
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
          ids.add(record.value());
        }
      }
      readUpTo = consumer.position(partition);
    }
    return ids;
  }
}
