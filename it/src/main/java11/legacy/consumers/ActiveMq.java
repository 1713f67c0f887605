package legacy.consumers;

import java.net.URI;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;

/** A broker on a loopback port. */
public final class ActiveMq {
  private ActiveMq() {}

  /** Starts one that stores nothing, and returns its port. */
  public static int start() throws Exception {
    return start(0, false);
  }

  /** Runs one that stores its messages in the working directory, on the port that is given. */
  public static void main(String[] arguments) throws Exception {
    start(Integer.parseInt(arguments[0]), true);
    Thread.currentThread().join();
  }

  private static int start(int port, boolean isPersistent) throws Exception {
    BrokerService broker = new BrokerService();
    broker.setPersistent(isPersistent);
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    TransportConnector connector = new TransportConnector();
    connector.setUri(URI.create("tcp://127.0.0.1:" + port));
    broker.addConnector(connector);
    broker.start();
    return connector.getServer().getSocketAddress().getPort();
  }
}
