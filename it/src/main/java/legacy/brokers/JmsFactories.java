package legacy.brokers;

/** Makes a connection factory of whichever provider is on the class path. */
final class JmsFactories {
  private JmsFactories() {}

  static Object forUrl(String url) throws ReflectiveOperationException {
    Class<?> type;
    try {
      type = Class.forName("org.apache.activemq.ActiveMQConnectionFactory");
    } catch (ClassNotFoundException notClassic) {
      type = Class.forName("org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory");
    }
    return type.getConstructor(String.class).newInstance(url);
  }
}
