package dev.resilience.agent.clients.amqp.typed;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.AMQConnection;
import com.rabbitmq.client.impl.ChannelN;
import com.rabbitmq.client.impl.RpcWrapper;
import dev.resilience.agent.protocols.messaging.BrokerCall;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The steps before an application can publish. Each address is guarded by itself, and fails with an
 * I/O error, so the client goes on to the next one that it was given.
 */
class Connecting extends BrokerCall {
  private final StoppedBy safeStop;
  private final Repeatable repeatable;

  private Connecting(
      WovenMethod woven,
      Route route,
      Admission admission,
      StoppedBy safeStop,
      Repeatable repeatable) {
    super(woven, route, admission);
    this.safeStop = safeStop;
    this.repeatable = repeatable;
  }

  /** The host of a frozen broker accepts sockets too, so success here proves nothing. */
  static Connecting socketOpening(WovenMethod woven, Route route) {
    return new Connecting(woven, route, Admission.BORROW, StoppedBy.SOCKET, Repeatable.SAFE);
  }

  @Override
  protected boolean isOutage(Throwable thrown) {
    return Failures.isOutage(thrown);
  }

  @Override
  protected StoppedBy safeStop() {
    return safeStop;
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return repeatable;
  }

  /** Nobody else has the connection yet, so a stop or a rejection closes it. */
  static final class Handshake extends Connecting {
    private final AMQConnection connection;

    Handshake(WovenMethod woven, Route route, AMQConnection connection) {
      // The thread itself reads from the socket during the TLS handshake.
      super(woven, route, Admission.CONNECT, StoppedBy.SOCKET, Repeatable.NEVER);
      this.connection = connection;
    }

    @Override
    public @Nullable ResilienceCall enter(Object receiver, @Nullable Object[] arguments) {
      ResilienceCall token = super.enter(receiver, arguments);
      if (token != null && token.skip) {
        connection.getFrameHandler().close();
      }
      return token;
    }

    @Override
    public @Nullable Abort abort() {
      return mayBeStopped ? this::close : null;
    }

    private void close() {
      connection.shutdown(null, false, null, true);
      connection.getFrameHandler().close();
    }

    @Override
    public WhenStopped whenStopped() {
      return WhenStopped.TIME_OUT;
    }
  }

  /** A stop leaves the connection as it is, and closes the channel if that opens after all. */
  static final class ChannelOpening extends Connecting {
    private final Environment environment;
    private volatile @Nullable ChannelN channel;

    ChannelOpening(Site site, Route route) {
      super(site, route, Admission.CONNECT, StoppedBy.NOTHING, Repeatable.SAFE);
      environment = site.rulebook.environment;
    }

    /** Is called as the client sends a new channel's first request. */
    static @Nullable ResilienceCall opens(ChannelN channel) {
      ChannelOpening opening = CallStack.current().enclosing(ChannelOpening.class);
      if (opening != null) {
        opening.channel = channel;
      }
      return null;
    }

    @Override
    public @Nullable Abort abort() {
      return mayBeStopped ? this::stopWaiting : null;
    }

    private void stopWaiting() {
      ChannelN opening = channel;
      RpcWrapper waiting = opening == null ? null : opening.nextOutstandingRpc();
      if (opening != null && waiting != null) {
        CompletableFuture<Command> reply = new CompletableFuture<>();
        opening.enqueueAsyncRpc(new AMQP.Channel.Open.Builder().build(), reply);
        Future<?> unused = reply.thenRun(() -> environment.onWorker(() -> close(opening)));
        waiting.shutdown(new ShutdownSignalException(false, true, null, opening));
      }
    }

    private static void close(ChannelN unwanted) {
      try {
        unwanted.abort();
      } catch (IOException alreadyBroken) {
        // Nothing is left to close.
      }
    }
  }
}
