package legacy.safety;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import javax.jms.JMSException;
import javax.jms.MessageProducer;
import javax.jms.Session;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.jspecify.annotations.Nullable;

/** An ActiveMQ broker, and one connection to it that all senders share. */
public final class Broker {
  private static javax.jms.@Nullable Connection shared;

  private Broker() {}

  /** Returns the broker's port. */
  public static int start() throws Exception {
    BrokerService broker = new BrokerService();
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    return broker.getTransportConnectors().get(0).getConnectUri().getPort();
  }

  public static void connect(int port) throws JMSException {
    javax.jms.Connection connection =
        new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port).createConnection();
    connection.start();
    shared = connection;
  }

  public static String send() throws JMSException {
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("orders"));
    producer.send(session.createTextMessage("order"));
    return "sent";
  }

  /** Has the broker's client call a listener, which calls a method that hangs. */
  public static String listenAndHang() throws Exception {
    CompletableFuture<String> outcome = new CompletableFuture<>();
    Session session = session();
    session
        .createConsumer(session.createQueue("orders"))
        .setMessageListener(
            message -> {
              try {
                hang();
              } catch (InterruptedException | RuntimeException e) {
                outcome.complete(String.valueOf(e.getMessage()));
              }
            });
    return outcome.get();
  }

  static void hang() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  private static Session session() throws JMSException {
    return Objects.requireNonNull(shared).createSession(false, Session.AUTO_ACKNOWLEDGE);
  }
}
