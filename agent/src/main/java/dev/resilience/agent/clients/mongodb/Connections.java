package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Follows a call's use of the driver's connections, and keeps a stop from disturbing the others.
 */
final class Connections {
  private static final String STOPPED = "resilience: the call ran out of time";

  private Connections() {}

  /** Also ends the driver's own retry of a call that is being stopped. */
  static InstanceAdapter borrowing(Site site) throws ReflectiveOperationException {
    Constructor<?> refusal =
        MongoCall.driverClass(site, "MongoClientException").getConstructor(String.class);
    return (server, arguments) -> {
      MongoCall call = CallStack.current().enclosing(MongoCall.class);
      if (call == null) {
        return null;
      }
      if (call.isOutOfTime()) {
        return Skipped.throwing((Throwable) refusal.newInstance(STOPPED));
      }
      call.tries++;
      return new OnExit(null, (connection, thrown) -> call.gotConnection |= thrown == null);
    };
  }

  /**
   * The driver takes a closed socket for a lost server, and drops all its connections to it. After
   * a read timeout it drops only that connection and its session.
   */
  static Adapter reading(Site site) {
    return (stream, arguments) -> new Read();
  }

  private static final class Read extends ResilienceCall {
    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments)
        throws IOException {
      CallStack stack = CallStack.current();
      MongoCall call = stack.enclosing(MongoCall.class);
      if (call != null) {
        call.readReply();
      }
      if (thrown instanceof IOException
          && (call != null ? call.isOutOfTime() : stack.wasStopped())) {
        throw IoFailures.withCause(new SocketTimeoutException(STOPPED), thrown);
      }
      return KEEP;
    }
  }
}
