package dev.resilience.it.hunt.servers;

import dev.resilience.it.brokers.ActiveMq;
import dev.resilience.it.brokers.Kafka;
import dev.resilience.it.brokers.RabbitMq;
import dev.resilience.it.kinds.MailServer;
import dev.resilience.it.kinds.Mongod;
import dev.resilience.it.kinds.Slapd;
import dev.resilience.it.kinds.StoreServer;
import dev.resilience.it.redis.RedisStore;
import dev.resilience.it.tcp.LineServer;
import java.util.EnumMap;
import java.util.Map;
import legacy.hunt.model.Store;

/** The server of each store, which starts when a run first needs it. All runs share it. */
public final class StoreServers {
  private final Map<Store, StoreServer> running = new EnumMap<>(Store.class);

  public synchronized StoreServer of(Store store) throws Exception {
    if (!running.containsKey(store)) {
      running.put(store, start(store));
    }
    return running.get(store);
  }

  private static StoreServer start(Store store) throws Exception {
    return switch (store) {
      case JEDIS, LETTUCE -> new RedisStore();
      case MONGODB -> new Mongod();
      case KAFKA -> new Kafka();
      case JMS -> new ActiveMq();
      case AMQP -> new RabbitMq();
      case LDAP -> new Slapd();
      case SMTP -> new MailServer();
      case TCP -> new LineServer();
    };
  }

  public synchronized void stopAll() throws Exception {
    for (StoreServer server : running.values()) {
      server.close();
    }
  }
}
