package dev.resilience.agent.clients.jms;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kinds;
import java.util.Arrays;
import java.util.List;

/**
 * Says where to weave for {@code jms} rules. Those are the providers' own classes, which every
 * pool, {@code JMSContext} and Spring template ends up calling.
 */
public final class Jms implements Client {
  private static final String CLASSIC = "org.apache.activemq.";
  private static final String TRANSPORT = CLASSIC + "transport.";
  private static final String ARTEMIS = CLASSIC + "artemis.";
  private static final String CREDENTIALS = "(Ljava/lang/String;Ljava/lang/String;";

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return !rules.of(Kinds.JMS).isEmpty();
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    return Arrays.asList(ofClassic(), ofArtemis());
  }

  private static Pointcut ofClassic() {
    Adapter.Factory calls = ClassicCalls::adapterOf;
    Adapter.Factory waits = ClassicWaits::adapterOf;
    String send =
        "send(Ljavax/jms/Destination;Ljavax/jms/Message;IIJLorg/apache/activemq/AsyncCallback;)";
    String sendWithoutIds = send.replace("IIJ", "IIJZZ");
    return new NamedMethods("ActiveMQ's sends")
        .add(
            CLASSIC + "ActiveMQConnectionFactory",
            calls,
            "createActiveMQConnection" + CREDENTIALS + ")")
        .add(
            CLASSIC + "ActiveMQConnection",
            calls,
            "ensureConnectionInfoSent()",
            "createSession(ZI)")
        .add(CLASSIC + "ActiveMQXAConnection", calls, "createSession(ZI)")
        .add(
            CLASSIC + "ActiveMQSession", calls, "createProducer", "createSender", "createPublisher")
        .add(
            CLASSIC + "ActiveMQMessageProducer",
            calls,
            send,
            sendWithoutIds,
            send.replace("javax", "jakarta"),
            sendWithoutIds.replace("javax", "jakarta"))
        .add(TRANSPORT + "ResponseCorrelator", waits, "request")
        .add(TRANSPORT + "MutexTransport", waits, "oneway")
        .add(TRANSPORT + "failover.FailoverTransport", waits, "oneway", "willReconnect()")
        .add(TRANSPORT + "WireFormatNegotiator", waits, "oneway")
        .add(TRANSPORT + "FutureResponse", waits, "getResult");
  }

  /** The factory's private method is synchronized, so a thread would wait there unguarded. */
  private static Pointcut ofArtemis() {
    Adapter.Factory calls = ArtemisCalls::new;
    Adapter.Factory waits = ArtemisWaits::adapterOf;
    return new NamedMethods("Artemis's sends")
        .add(
            ARTEMIS + "jms.client.ActiveMQConnectionFactory",
            calls,
            "createConnection" + CREDENTIALS + ")",
            "createQueueConnection" + CREDENTIALS + ")",
            "createTopicConnection" + CREDENTIALS + ")",
            "createXAConnection" + CREDENTIALS + ")",
            "createXAQueueConnection" + CREDENTIALS + ")",
            "createXATopicConnection" + CREDENTIALS + ")",
            "createContext" + CREDENTIALS + "I)",
            "createXAContext" + CREDENTIALS + ")")
        .add(ARTEMIS + "jms.client.ActiveMQMessageProducer", calls, "doSendx")
        .add(
            ARTEMIS + "jms.client.ActiveMQSession",
            calls,
            "createProducer",
            "createQueue(Ljava/lang/String;)",
            "createTopic(Ljava/lang/String;)")
        .add(ARTEMIS + "jms.client.ActiveMQConnection", calls, "createSessionInternal")
        .add(ARTEMIS + "core.client.impl.ClientSessionImpl", waits, "internalCreateProducer")
        .add(ARTEMIS + "jms.client.ActiveMQConnection", waits, "authorize(Z)")
        .add(ARTEMIS + "core.client.impl.ClientProducerImpl", waits, "doSend")
        .add(ARTEMIS + "core.client.impl.ClientProducerCreditsImpl", waits, "actualAcquire")
        .add(ARTEMIS + "core.protocol.core.impl.ChannelImpl", waits, "sendBlocking");
  }
}
