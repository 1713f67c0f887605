package dev.resilience.agent.clients.jdbc.connection;

/** Rare events. Until one has happened in this JVM, the adapters need not look for its effects. */
public final class SeenSoFar {
  static volatile boolean sessionLock;
  static volatile boolean replaceableConnectionClosed;

  private SeenSoFar() {}

  /** Whether any connection has asked for a lock that outlasts its transaction. */
  public static boolean sessionLock() {
    return sessionLock;
  }

  /** Whether a stop has closed any connection that the agent can replace. */
  public static boolean replaceableConnectionClosed() {
    return replaceableConnectionClosed;
  }
}
