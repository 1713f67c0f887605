package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.protocols.redis.Fills;
import dev.resilience.agent.spi.Route;

/**
 * The commands that a connection has written before the last of their replies is read: one command,
 * or a pipeline. A {@link Session} reuses its own, so that a healthy command allocates nothing.
 */
final class Batch {
  /** Jedis's buffer holds 8,192 bytes. More than that goes to the socket as it is written. */
  static final int BUFFER_BYTES = 8000;

  final JedisRequest first = new JedisRequest();

  /** The route of the first command that a rule enforces, or else of the last that one selects. */
  Route route = Route.NONE;

  int unanswered;

  /** An upper bound of the commands' length on the wire. */
  long bytes;

  boolean isSingle;

  /** Whether all the commands are a part of the connection's {@link Setup}, or a pool's test. */
  boolean isSetup;

  boolean isInTransaction;

  /** Whether the batch goes past the guard, as one that blocks by design does. */
  boolean isLeftAlone;

  /** What the single command has to do with earlier cache misses. */
  Fills.Relation relation = Fills.Relation.NONE;

  /** Whether none of the batch has gone to the socket while it was written. */
  boolean fitsBuffer() {
    return bytes < BUFFER_BYTES;
  }

  void end() {
    unanswered = 0;
    bytes = 0;
    isLeftAlone = false;
    isInTransaction = false;
    if (relation != Fills.Relation.NONE) { // Storing a reference costs the collector's barrier.
      relation = Fills.Relation.NONE;
    }
    first.clear();
  }
}
