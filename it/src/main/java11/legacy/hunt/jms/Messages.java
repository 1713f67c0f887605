package legacy.hunt.jms;

import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.Message;
import javax.jms.MessageListener;
import javax.jms.Session;
import javax.jms.TextMessage;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Area;
import legacy.hunt.model.Damage;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Step;
import legacy.hunt.run.Application;
import legacy.hunt.run.Client;
import legacy.hunt.run.Scope;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.RedeliveryPolicy;
import org.apache.activemq.command.ActiveMQQueue;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/** Performs one run's JMS steps. The workers and the listener share one connection. */
public final class Messages implements Client {
  private final Application application;
  private final ActiveMQQueue queue;
  private final Connection connection;
  private final Queue<Session> idleSessions = new ConcurrentLinkedQueue<>();
  private final Set<String> sent = ConcurrentHashMap.newKeySet();
  private final Set<String> handled = ConcurrentHashMap.newKeySet();
  private final DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();

  public Messages(Application application) throws JMSException {
    this.application = application;
    queue = new ActiveMQQueue("run" + application.program.run);
    ActiveMQConnectionFactory factory =
        new ActiveMQConnectionFactory(application.program.addressesOf(Area.JMS).get(0));
    factory.setWatchTopicAdvisories(false);
    RedeliveryPolicy redelivery = factory.getRedeliveryPolicy();
    redelivery.setMaximumRedeliveries(RedeliveryPolicy.NO_MAXIMUM_REDELIVERIES);
    redelivery.setInitialRedeliveryDelay(50);
    redelivery.setUseExponentialBackOff(true);
    redelivery.setBackOffMultiplier(2);
    redelivery.setMaximumRedeliveryDelay(800);
    connection = factory.createConnection();
    connection.start();
  }

  @Override
  public String perform(Step step, Scope scope) throws JMSException {
    if (step.kind == Kind.LISTENER) {
      listen(message -> handle(message, step, scope));
    } else {
      send(Answers.origin(step.id, scope.execution));
    }
    return Answers.DONE;
  }

  private void send(String text) throws JMSException {
    Session idle = idleSessions.poll();
    Session session =
        idle != null ? idle : connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    try {
      session.createProducer(queue).send(session.createTextMessage(text));
      sent.add(text);
    } finally {
      idleSessions.add(session);
    }
  }

  private void listen(MessageListener listener) throws JMSException {
    if (application.program.setup.container == Setup.Container.PLAIN_JMS) {
      connection
          .createSession(false, Session.AUTO_ACKNOWLEDGE)
          .createConsumer(queue)
          .setMessageListener(listener);
      return;
    }
    container.setConnectionFactory(new SingleConnectionFactory(connection));
    container.setDestination(queue);
    container.setSessionTransacted(true);
    container.setMessageListener(listener);
    container.setErrorHandler(recorded -> {});
    container.afterPropertiesSet();
    container.start();
  }

  /** A delivery that succeeds answers with the message's text. */
  private void handle(Message message, Step listener, Scope scope) {
    try {
      String text = ((TextMessage) message).getText();
      handled.add(
          application.trace.record(
              Kind.DELIVERY,
              listener,
              scope,
              inner -> {
                application.run(listener.body, inner);
                return text;
              }));
    } catch (Exception | Error failure) {
      throw new IllegalStateException("deliver it again", failure);
    }
  }

  @Override
  public void inspect(Map<Damage, String> damage) {
    if (!handled.containsAll(sent)) {
      damage.put(Damage.MESSAGE_UNHANDLED, "sent " + sent + ", handled " + handled);
    }
  }

  @Override
  public void close() {
    container.stop();
    try {
      connection.close();
    } catch (JMSException broken) {
      // The probes have shown that already.
    }
    container.shutdown();
  }
}
