package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.clients.ServerCall;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One exchange with a deployment. The thread has a pooled connection to itself, so a stop closes
 * that socket, or interrupts the wait for a server or a connection.
 */
abstract class MongoCall extends ServerCall {
  private static final List<String> FAILURES =
      Arrays.asList(
          "MongoSocketException",
          "MongoTimeoutException",
          "MongoExecutionTimeoutException",
          "MongoNotPrimaryException",
          "MongoNodeIsRecoveringException",
          "MongoConnectionPoolClearedException");

  /**
   * The server's codes for a member that is unreachable, shutting down, not primary or out of time,
   * and for a write concern that was not met in time.
   */
  private static final List<Integer> FAILURE_CODES =
      Arrays.asList(
          6, 7, 50, 64, 89, 91, 133, 134, 189, 262, 9001, 10107, 11600, 11602, 13435, 13436);

  final Deployment deployment;

  /** How often the driver has asked for a connection in this attempt. */
  int tries;

  /** Whether it got one. Without one, nothing was sent. */
  boolean gotConnection;

  MongoCall(Site site, Route route, Deployment deployment, Admission admission) {
    super(site, route, admission);
    this.deployment = deployment;
  }

  @Override
  protected final boolean isFailure(Rule rule, Throwable thrown) {
    Object concernError = Fields.read(thrown, "writeConcernError");
    return Injected.marks(thrown)
        || Causes.includeAny(thrown, FAILURES)
        || FAILURE_CODES.contains(
            Fields.read(concernError != null ? concernError : thrown, "code"));
  }

  @Override
  protected final boolean isCancellation(Throwable thrown) {
    return Causes.isA(thrown, "MongoInterruptedException") || super.isCancellation(thrown);
  }

  /** Is called after each read from the server. */
  void readReply() {}

  @Override
  public final Throwable rejection(String message) {
    return socketException("MongoSocketOpenException", message, IoFailures.rejection(message));
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return socketException(
        "MongoSocketReadTimeoutException", message, IoFailures.timeout(message, cause));
  }

  @Override
  public final boolean mayThrow(Class<? extends Throwable> checked) {
    return false;
  }

  private Throwable socketException(String name, String message, IOException cause) {
    try {
      Class<?> address = driverClass(woven, "ServerAddress");
      InetSocketAddress seed = deployment.firstSeed();
      Object server =
          address
              .getConstructor(String.class, int.class)
              .newInstance(seed.getHostString(), seed.getPort());
      return (Throwable)
          driverClass(woven, name)
              .getConstructor(String.class, address, Throwable.class)
              .newInstance(message, server, cause);
    } catch (ReflectiveOperationException unknownVersion) {
      return new UncheckedIOException(message, cause);
    }
  }

  static Class<?> driverClass(WovenMethod woven, String name) throws ClassNotFoundException {
    return Class.forName("com.mongodb." + name, false, woven.type().getClassLoader());
  }
}
