package legacy.brokers;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import javax.jms.Connection;
import javax.jms.ConnectionFactory;
import javax.jms.DeliveryMode;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Session;
import javax.jms.TemporaryQueue;
import javax.jms.TextMessage;
import legacy.stores.StoreClient;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.JmsException;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

/**
 * Sends ids to the queue "ids" through Spring's template, with cached sessions on one connection.
 * The static methods work on senders of other styles, which a test has named.
 */
public final class JmsSender implements StoreClient {
  private static final String QUEUE = "ids";
  private static final Map<String, JmsSender> NAMED = new ConcurrentHashMap<>();

  private final String style;
  private final ConnectionFactory factory;
  private final AtomicInteger connectionFailures = new AtomicInteger();
  private @Nullable Connection connection;
  private @Nullable Session session;
  private @Nullable MessageProducer producer;

  public JmsSender(int port) throws ReflectiveOperationException {
    this("cachingTemplate", "tcp://127.0.0.1:" + port);
  }

  private JmsSender(String style, String url) throws ReflectiveOperationException {
    this.style = style;
    ConnectionFactory own = (ConnectionFactory) JmsFactories.forUrl(url);
    if (style.equals("pooledTemplate")) {
      Class<?> pool = Class.forName("org.apache.activemq.jms.pool.PooledConnectionFactory");
      factory = (ConnectionFactory) pool.getConstructor().newInstance();
      pool.getMethod("setConnectionFactory", Object.class).invoke(factory, own);
    } else if (style.equals("cachingTemplate")) {
      CachingConnectionFactory caching = new CachingConnectionFactory(own);
      caching.setSessionCacheSize(8);
      caching.setExceptionListener(failure -> connectionFailures.incrementAndGet());
      factory = caching;
    } else {
      factory = style.equals("singleTemplate") ? new SingleConnectionFactory(own) : own;
    }
  }

  @Override
  public void write(String id) throws Exception {
    if (style.endsWith("Template")) {
      try {
        new JmsTemplate(factory).convertAndSend(QUEUE, id);
      } catch (JmsException translated) {
        throw (Exception) Objects.requireNonNull(translated.getCause());
      }
      return;
    }
    producer().send(session().createTextMessage(id));
    if (style.equals("transacted")) {
      session().commit();
    }
  }

  private synchronized Connection connection() throws JMSException {
    if (connection == null) {
      connection = factory.createConnection();
      connection.setExceptionListener(failure -> connectionFailures.incrementAndGet());
    }
    return connection;
  }

  private synchronized Session session() throws JMSException {
    if (session == null) {
      session = connection().createSession(style.equals("transacted"), Session.AUTO_ACKNOWLEDGE);
    }
    return session;
  }

  private synchronized MessageProducer producer() throws JMSException {
    if (producer == null) {
      producer = session().createProducer(session().createQueue(QUEUE));
      if (style.equals("nonPersistent")) {
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      }
    }
    return producer;
  }

  /** Sends to a temporary queue that has been deleted. */
  @Override
  public void misuse() throws JMSException {
    Connection shared = factory.createConnection();
    Session own = shared.createSession(false, Session.AUTO_ACKNOWLEDGE);
    try {
      TemporaryQueue gone = own.createTemporaryQueue();
      gone.delete();
      own.createProducer(null).send(gone, own.createMessage());
    } finally {
      own.close();
    }
  }

  @Override
  public boolean catches(Throwable thrown) {
    return thrown instanceof JMSException;
  }

  @Override
  public void close() {
    ((SingleConnectionFactory) factory).destroy();
  }

  public static void open(String name, String style, String url) throws Exception {
    NAMED.put(name, new JmsSender(style, url));
  }

  /** Opens a connection, and returns once the broker has greeted it, before any login. */
  public static void connect(String name, String url) throws Exception {
    open(name, "producer", url);
    Connection opened = named(name).connection();
    while (opened.getClass().getMethod("getBrokerInfo").invoke(opened) == null) {
      Thread.sleep(10);
    }
  }

  private static JmsSender named(String name) {
    return Objects.requireNonNull(NAMED.get(name));
  }

  public static void send(String name, String id) throws Exception {
    named(name).write(id);
  }

  /** Has a listener on a queue of its own send the id under the rule, once the test says so. */
  public static void sendAsConsumer(String name, String rule, String id) throws Exception {
    JmsSender sender = named(name);
    Session own = sender.connection().createSession(false, Session.AUTO_ACKNOWLEDGE);
    TemporaryQueue source = own.createTemporaryQueue();
    own.createProducer(source).send(own.createTextMessage(id));
    FutureTask<String> handling =
        new FutureTask<>(
            () -> {
              MessageInHand.hold(rule);
              sender.write(id);
              return id;
            });
    own.createConsumer(source).setMessageListener(message -> handling.run());
    sender.connection().start();
    handling.get();
  }

  /** Artemis refuses a message whose headers do not fit into its journal's buffer. */
  public static void sendWithHugeHeader(String name) throws JMSException {
    Message message = named(name).session().createMessage();
    message.setStringProperty("huge", String.join("", Collections.nCopies(400_000, "x")));
    named(name).producer().send(message);
  }

  public static void closeSession(String name) throws JMSException {
    JmsSender sender = named(name);
    sender.session().close();
    sender.session = null;
    sender.producer = null;
  }

  public static int connectionFailures(String name) {
    return named(name).connectionFailures.get();
  }

  public static boolean isWaiting(String name) {
    return Stacks.waitIn("write");
  }

  public static boolean isReconnecting(String name) {
    return Stacks.waitIn("doReconnect") || Stacks.waitIn("waitForRetry");
  }

  /** Takes every id from the queue, up to a mark that it sends first. */
  public static List<String> takeAll(int port) throws Exception {
    JmsSender reader = new JmsSender("producer", "tcp://127.0.0.1:" + port);
    List<String> ids = new ArrayList<>();
    try {
      String mark = "mark-" + System.nanoTime();
      reader.write(mark);
      MessageConsumer consumer =
          reader.session().createConsumer(reader.producer().getDestination());
      reader.connection().start();
      for (String id = textOf(consumer); !id.equals(mark); id = textOf(consumer)) {
        ids.add(id);
      }
    } finally {
      reader.connection().close();
    }
    return ids;
  }

  private static String textOf(MessageConsumer consumer) throws JMSException {
    return ((TextMessage) consumer.receive()).getText();
  }
}
