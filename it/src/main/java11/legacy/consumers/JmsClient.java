package legacy.consumers;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageListener;
import javax.jms.MessageProducer;
import javax.jms.Queue;
import javax.jms.Session;
import javax.jms.TextMessage;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SimpleMessageListenerContainer;

/** JMS consumers. A failed message comes again at once, six times, and is then dead-lettered. */
public final class JmsClient implements BrokerClient {
  private static ActiveMQConnectionFactory factory(String address) {
    return new ActiveMQConnectionFactory(
        "tcp://"
            + address
            + "?jms.redeliveryPolicy.initialRedeliveryDelay=0"
            + "&jms.redeliveryPolicy.redeliveryDelay=0");
  }

  @Override
  public void send(String address, String queue, List<String> bodies) throws JMSException {
    Connection connection = factory(address).createConnection();
    Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createQueue(queue));
    for (String body : bodies) {
      producer.send(session.createTextMessage(body));
    }
    connection.close();
  }

  @Override
  public AutoCloseable consume(String address, String queue, String style, Handler handler)
      throws Exception {
    MessageListener listener = message -> handler.handle(text(message));
    if (style.equals("bean")) {
      return Consumers.loop(() -> ApplicationServer.deliverToBean(handler), () -> {});
    }
    if (style.startsWith("spring")) {
      return inContainer(factory(address), queue, style, listener);
    }
    Connection connection = factory(address).createConnection();
    boolean transacted = style.equals("receive") || style.equals("timedReceive");
    Session session =
        connection.createSession(
            transacted, transacted ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
    connection.start();
    if (style.equals("askForReply")) {
      return Consumers.loop(() -> askForReply(session, handler), connection::close);
    }
    MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
    if (style.equals("insideRequest")) {
      ApplicationServer.serveRequest(() -> handler.tryToHandle(text(consumer.receive())));
    } else if (style.equals("drain")) {
      return Consumers.loop(() -> drain(consumer, handler), connection::close);
    } else if (transacted) {
      long timeout = style.equals("receive") ? 0 : 100;
      return Consumers.loop(() -> receive(session, consumer, timeout, handler), connection::close);
    } else {
      consumer.setMessageListener(listener);
      handler.note("has its own listener: " + (consumer.getMessageListener() == listener));
    }
    // A connection of JMS 1.1, as this client has it, is not AutoCloseable.
    return Consumers.loop(() -> {}, connection::close);
  }

  private static void receive(
      Session session, MessageConsumer consumer, long timeout, Handler handler)
      throws JMSException {
    while (true) {
      Message message = consumer.receive(timeout);
      if (message != null && handler.tryToHandle(text(message))) {
        session.commit();
      } else if (message != null) {
        session.rollback();
      }
    }
  }

  /** Takes "no message" for the end of its work, once it has had a first one. */
  private static void drain(MessageConsumer consumer, Handler handler) throws JMSException {
    for (Message message = consumer.receive(); message != null; message = consumer.receive(300)) {
      handler.tryToHandle(text(message));
    }
  }

  /** Reads a reply from a temporary queue, and then makes three calls. */
  private static void askForReply(Session session, Handler handler) throws JMSException {
    Queue replies = session.createTemporaryQueue();
    session.createProducer(replies).send(session.createTextMessage("reply"));
    String body = text(session.createConsumer(replies).receive());
    for (int i = 0; i < 3; i++) {
      handler.tryToHandle(body);
    }
  }

  private static AutoCloseable inContainer(
      ActiveMQConnectionFactory factory, String queue, String style, MessageListener listener) {
    if (style.equals("springTemplate")) {
      JmsTemplate template = new JmsTemplate(factory);
      template.setReceiveTimeout(1000);
      return Consumers.loop(() -> receiveAll(template, queue, listener), () -> {});
    }
    AbstractMessageListenerContainer container;
    if (style.equals("springSimple")) {
      container = new SimpleMessageListenerContainer();
    } else {
      DefaultMessageListenerContainer polling = new DefaultMessageListenerContainer();
      polling.setReceiveTimeout(100);
      if (style.equals("springTransaction")) {
        polling.setTransactionManager(new JmsTransactionManager(factory));
        polling.setTransactionTimeout(2);
      }
      container = polling;
    }
    container.setConnectionFactory(factory);
    container.setDestinationName(queue);
    container.setSessionTransacted(!style.equals("springAutoAcknowledge"));
    container.setMessageListener(listener);
    container.setErrorHandler(alreadyNoted -> {});
    container.afterPropertiesSet();
    container.start();
    return () -> {
      CountDownLatch stopped = new CountDownLatch(1);
      container.stop(stopped::countDown);
      stopped.await();
      container.destroy();
    };
  }

  private static void receiveAll(JmsTemplate template, String queue, MessageListener listener) {
    for (Message message = template.receive(queue);
        message != null;
        message = template.receive(queue)) {
      listener.onMessage(message);
    }
  }

  private static String text(Message message) {
    try {
      return ((TextMessage) message).getText();
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
  }
}
