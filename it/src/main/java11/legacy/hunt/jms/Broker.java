package legacy.hunt.jms;

import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;

/** The ActiveMQ broker. It runs in the JVM that has no agent. */
public final class Broker {
  /** With these options, neither end gives up on the other when a busy machine holds it up. */
  public static final String PATIENT =
      "?wireFormat.maxInactivityDuration=0&wireFormat.maxInactivityDurationInitalDelay=600000";

  private Broker() {}

  /** Returns its port. */
  public static int start() throws Exception {
    BrokerService broker = new BrokerService();
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    broker.setUseShutdownHook(false);
    TransportConnector connector = broker.addConnector("tcp://127.0.0.1:0" + PATIENT);
    broker.start();
    return connector.getConnectUri().getPort();
  }
}
