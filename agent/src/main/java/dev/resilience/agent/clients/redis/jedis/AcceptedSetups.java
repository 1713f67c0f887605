package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.protocols.redis.RedisServer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Remembers the hashes of setup commands that servers have accepted. A later hash may take an
 * earlier one's place.
 */
final class AcceptedSetups {
  private final AtomicIntegerArray hashes = new AtomicIntegerArray(1024);

  void add(RedisServer server, byte[] command) {
    int hash = hash(server, command);
    hashes.set(hash & (hashes.length() - 1), hash);
  }

  boolean contains(RedisServer server, byte[] command) {
    int hash = hash(server, command);
    return hashes.get(hash & (hashes.length() - 1)) == hash;
  }

  private static int hash(RedisServer server, byte[] command) {
    int hash = 31 * server.toString().hashCode() + Arrays.hashCode(command);
    return hash ^ (hash >>> 16);
  }
}
