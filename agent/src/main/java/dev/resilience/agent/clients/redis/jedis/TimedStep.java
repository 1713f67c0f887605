package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.WovenMethod;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A connect, or a write that is too large for the buffer. Both succeed on a frozen server, so they
 * have the rule's timeout, but only their failures are counted.
 */
final class TimedStep extends JedisOperation implements SocketObserver, RemoteCall {
  private final Session session;
  private volatile long movedAt = Long.MIN_VALUE;

  private TimedStep(Session session, WovenMethod woven) {
    super(woven, Admission.EXEMPT);
    this.session = session;
  }

  static ResilienceCall connect(Session session, WovenMethod woven, Route route) {
    return new TimedStep(session, woven)
        .enter(
            route,
            failure -> {
              if (failure instanceof TimedOut) {
                session.jedis.breakOff(session.connection());
              }
              return session.connector.outlastsFailure(failure, woven);
            });
  }

  static ResilienceCall write(Session session, WovenMethod woven, Route route) {
    return new TimedStep(session, woven)
        .enter(
            route,
            failure -> {
              count(route, failure, woven);
              if (failure instanceof TimedOut) {
                session.connector.giveUp();
              } else {
                session.endBatch();
              }
              return false;
            });
  }

  /** The handler is told of an outage, and returns whether the caller is spared the failure. */
  private ResilienceCall enter(Route route, Predicate<Throwable> handler) {
    ResilienceCall timer = pass(route);
    ResilienceCall token =
        new ResilienceCall() {
          @Override
          public @Nullable Object exit(
              @Nullable Object result,
              @Nullable Throwable thrown,
              @Nullable Object @Nullable [] arguments)
              throws Throwable {
            Throwable failure = Calls.failureAtExit(timer, result, thrown, arguments);
            if (failure == null) {
              return KEEP;
            }
            if (showsOutage(failure) && handler.test(failure)) {
              return null;
            }
            throw failure;
          }
        };
    token.skip = timer != null && timer.skip;
    return token;
  }

  @Override
  public boolean followsWrites() {
    return true;
  }

  @Override
  public void wrote(int bytes, BlockedSocket socket) {
    movedAt = session.environment.now();
  }

  @Override
  public long movedAt() {
    return movedAt;
  }
}
