package legacy.brokers;

import javax.jms.ConnectionFactory;
import javax.jms.JMSContext;
import javax.jms.JMSProducer;
import javax.jms.JMSRuntimeException;
import legacy.stores.StoreClient;

/** Sends ids to the queue "ids" through one {@link JMSContext}. */
public final class ContextSender implements StoreClient {
  private final JMSContext context;
  private final JMSProducer producer;

  public ContextSender(int port) throws ReflectiveOperationException {
    context = ((ConnectionFactory) JmsFactories.forUrl("tcp://127.0.0.1:" + port)).createContext();
    producer = context.createProducer();
  }

  @Override
  public synchronized void write(String id) {
    producer.send(context.createQueue("ids"), id);
  }

  @Override
  public void misuse() {
    context.createConsumer(context.createQueue("ids"), "not a selector (");
  }

  @Override
  public boolean catches(Throwable thrown) {
    return thrown instanceof JMSRuntimeException;
  }

  @Override
  public void close() {
    context.close();
  }
}
