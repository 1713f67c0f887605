package legacy.safety;

import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;

/** A client with methods that give something back, and a pool of such clients. */
public final class Lending {
  private Lending() {}

  /** Its clean-up calls its own other methods, and a server. */
  public static final class Client {
    String ping() {
      return "pong";
    }

    String health() {
      return "well";
    }

    String closeAccount() {
      return "closed";
    }

    String close(String url) {
      return ping() + CleanUps.get(url);
    }

    String unlock() {
      return ping();
    }

    @Override
    public String toString() {
      return ping();
    }
  }

  public static String call(String method, String url) {
    Client client = new Client();
    switch (method) {
      case "close":
        return client.close(url);
      case "unlock":
        return client.unlock();
      case "toString":
        return client.toString();
      case "closeAccount":
        return client.closeAccount();
      case "health":
        return client.health();
      default:
        return client.ping();
    }
  }

  /** Borrows and returns a client several times, and returns how many the pool had to make. */
  public static long clientsMade() throws Exception {
    try (GenericObjectPool<Client> pool = new GenericObjectPool<>(new Factory())) {
      pool.setTestOnBorrow(true);
      pool.setTestOnReturn(true);
      for (int i = 0; i < 3; i++) {
        pool.returnObject(pool.borrowObject());
      }
      return pool.getCreatedCount();
    }
  }

  public static String borrowFromOwnPool() {
    return new ClientPool().getResource();
  }

  private static final class ClientPool {
    String getResource() {
      return new Client().ping();
    }
  }

  private static final class Factory extends BasePooledObjectFactory<Client> {
    @Override
    public Client create() {
      return new Client();
    }

    @Override
    public PooledObject<Client> wrap(Client client) {
      return new DefaultPooledObject<>(client);
    }

    @Override
    public boolean validateObject(PooledObject<Client> pooled) {
      return pooled.getObject().ping().equals("pong");
    }
  }
}
