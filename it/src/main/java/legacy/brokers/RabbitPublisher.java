package legacy.brokers;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.Recoverable;
import com.rabbitmq.client.RecoveryListener;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import legacy.stores.StoreClient;
import org.jspecify.annotations.Nullable;

/**
 * Publishes ids to the queue "ids", on one connection with a pool of channels, as Spring does. The
 * static methods work on single channels that a test has named.
 */
public final class RabbitPublisher implements StoreClient {
  private static final String QUEUE = "ids";
  private static final Map<String, Channel> NAMED = new ConcurrentHashMap<>();
  private static final Set<String> TRANSACTIONAL = ConcurrentHashMap.newKeySet();
  private static final AtomicInteger RECOVERIES = new AtomicInteger();
  private static volatile long writingSince;

  private final int port;
  private final Queue<Channel> idle = new ConcurrentLinkedQueue<>();
  private @Nullable Connection connection;

  public RabbitPublisher(int port) {
    this.port = port;
  }

  private static ConnectionFactory factory() {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setAutomaticRecoveryEnabled(false);
    return factory;
  }

  private synchronized Connection connection() throws IOException, TimeoutException {
    if (connection == null || !connection.isOpen()) {
      connection = factory().newConnection(Address.parseAddresses("127.0.0.1:" + port));
    }
    return connection;
  }

  private void publishTo(String exchange, String id) throws Exception {
    Channel channel = idle.poll();
    if (channel == null || !channel.isOpen()) {
      channel = declaring(connection());
      channel.confirmSelect();
    }
    try {
      publish(channel, exchange, id);
      channel.waitForConfirmsOrDie();
    } finally {
      idle.add(channel);
    }
  }

  private static Channel declaring(Connection connection) throws IOException {
    Channel channel = connection.createChannel();
    channel.queueDeclareNoWait(QUEUE, true, false, false, null);
    return channel;
  }

  private static void publish(Channel channel, String exchange, String id) throws IOException {
    channel.basicPublish(
        exchange, QUEUE, MessageProperties.PERSISTENT_BASIC, id.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public void write(String id) throws Exception {
    publishTo("", id);
  }

  @Override
  public void misuse() throws Exception {
    publishTo("no-such-exchange", "");
  }

  @Override
  public boolean catches(Throwable thrown) {
    return thrown instanceof IOException
        || thrown instanceof TimeoutException
        || thrown instanceof ShutdownSignalException;
  }

  @Override
  public synchronized void close() {
    if (connection != null) {
      connection.abort();
    }
  }

  public static void open(String name, String style, String addresses) throws Exception {
    ConnectionFactory factory = factory();
    factory.setAutomaticRecoveryEnabled(style.equals("recovering"));
    factory.setNetworkRecoveryInterval(50);
    factory.setHandshakeTimeout(600_000);
    factory.setPassword(style.equals("wrongPassword") ? "wrong" : "guest");
    if (style.equals("nio")) {
      factory.useNio();
    }
    Connection connection = factory.newConnection(Address.parseAddresses(addresses));
    Channel channel = declaring(connection);
    NAMED.put(name, channel);
    if (style.equals("confirms")) {
      channel.confirmSelect();
    } else if (style.equals("transactions")) {
      channel.txSelect();
      TRANSACTIONAL.add(name);
    } else if (style.equals("recovering")) {
      ((Recoverable) channel).addRecoveryListener(new CountingRecoveries());
    }
  }

  private static Channel named(String name) {
    return Objects.requireNonNull(NAMED.get(name));
  }

  public static void publish(String name, String id) throws IOException {
    publish(named(name), "", id);
    if (TRANSACTIONAL.contains(name)) {
      named(name).txCommit();
    }
  }

  public static void awaitConfirms(String name, String way) throws Exception {
    Channel channel = named(name);
    if (way.equals("plain")) {
      channel.waitForConfirms();
    } else if (way.equals("timed")) {
      channel.waitForConfirms(600_000);
    } else if (way.equals("orDie")) {
      channel.waitForConfirmsOrDie();
    } else {
      channel.waitForConfirmsOrDie(600_000);
    }
  }

  /** Takes a message from a queue of its own, and publishes the id once the test says so. */
  public static void sendAsConsumer(String name, String rule, String id) throws Exception {
    Channel channel = named(name);
    String source = channel.queueDeclare().getQueue();
    channel.basicPublish("", source, null, new byte[0]);
    channel.waitForConfirmsOrDie();
    Objects.requireNonNull(channel.basicGet(source, true));
    MessageInHand.hold(rule);
    publish(name, id);
    channel.waitForConfirmsOrDie();
  }

  public static void openChannel(String name) throws IOException {
    named(name).getConnection().createChannel();
  }

  /** The client gives no channel for a number that is in use. */
  public static boolean canOpenChannel(String name, int number) throws IOException {
    return named(name).getConnection().createChannel(number) != null;
  }

  /** Publishes a message for no queue that is larger than the buffers of both ends. */
  public static void fillTheSocket(String name) throws IOException {
    byte[] body = new byte[15 << 20];
    writingSince = System.currentTimeMillis();
    named(name).basicPublish("", "nowhere", null, body);
  }

  public static long blockedForMillis(String name) {
    return writingSince == 0 ? 0 : System.currentTimeMillis() - writingSince;
  }

  public static int recoveries(String name) {
    return RECOVERIES.get();
  }

  /** Takes every id from the queue. */
  public static List<String> takeAll(int port) throws Exception {
    List<String> ids = new ArrayList<>();
    try (RabbitPublisher reader = new RabbitPublisher(port)) {
      Channel channel = declaring(reader.connection());
      for (GetResponse next = channel.basicGet(QUEUE, true);
          next != null;
          next = channel.basicGet(QUEUE, true)) {
        ids.add(new String(next.getBody(), StandardCharsets.UTF_8));
      }
    }
    return ids;
  }

  private static final class CountingRecoveries implements RecoveryListener {
    @Override
    public void handleRecovery(Recoverable recovered) {
      RECOVERIES.incrementAndGet();
    }

    @Override
    public void handleRecoveryStarted(Recoverable recovering) {}
  }
}
