package legacy.consumers;

import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;

/** A broker that stores nothing, on a free loopback port. */
public final class ActiveMq {
  private ActiveMq() {}

  /** Returns its port. */
  public static int start() throws Exception {
    BrokerService broker = new BrokerService();
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    TransportConnector connector = broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    return connector.getServer().getSocketAddress().getPort();
  }
}
