package legacy.hunt.model;

/** The client behind the steps of {@link Area#STORE}. */
public enum Store {
  JEDIS("redis", "legacy.redis.RedisStoreClient$OfJedis"),
  LETTUCE("redis", "legacy.redis.RedisStoreClient$OfLettuce"),
  MONGODB("mongodb", "legacy.stores.DocumentClient"),
  KAFKA("kafka", "legacy.brokers.KafkaSender"),
  JMS("jms", "legacy.brokers.JmsSender"),
  AMQP("amqp", "legacy.brokers.RabbitPublisher"),
  LDAP("ldap", "legacy.stores.DirectoryClient"),
  SMTP("smtp", "legacy.stores.MailClient"),
  TCP("tcp", "legacy.tcp.LineStore");

  /** This is the key of the selector that covers the client. */
  public final String selector;

  public final String clientClass;

  Store(String selector, String clientClass) {
    this.selector = selector;
    this.clientClass = clientClass;
  }

  /** Says whether the client itself sends a write again after a broken connection. */
  public boolean resends() {
    return this == LETTUCE || this == KAFKA;
  }

  /** Says whether the server takes so long to start that only a long hunt uses it. */
  public boolean startsSlowly() {
    return this == MONGODB || this == KAFKA || this == AMQP;
  }

  /** Returns the text that begins each id of one run, since all runs share a server. */
  public static String prefixOf(int run) {
    return "run" + run + "-";
  }
}
