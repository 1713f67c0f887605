package dev.resilience.agent.clients.amqp.typed;

import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.ChannelN;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.messaging.Acknowledgements;
import dev.resilience.agent.protocols.messaging.BrokerCall;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Site;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A thread's wait for confirms. It is timed, but neither rejected nor counted, since the publishes
 * have been. An interrupt ends it and leaves the channel open.
 */
final class ConfirmWait extends BrokerCall implements RemoteCall {
  private final Acknowledgements confirms;
  private final boolean declaresTimeout;

  private ConfirmWait(Site site, Route route, Acknowledgements confirms, boolean declaresTimeout) {
    super(site, route, Admission.EXEMPT);
    this.confirms = confirms;
    this.declaresTimeout = declaresTimeout;
  }

  /**
   * The four methods call each other, and two of them swallow a TimeoutException, one as if all had
   * been confirmed. So only the outermost is guarded.
   */
  static @Nullable ResilienceCall enter(
      Site site, ChannelN channel, PublishingChannel state, @Nullable Object[] arguments) {
    Route route = state.connection.address.route(site.rulebook.current(), state.exchange);
    return route.guard == null || CallStack.current().enclosing(ConfirmWait.class) != null
        ? null
        : new ConfirmWait(site, route, state.confirms, arguments.length > 0)
            .enter(channel, arguments);
  }

  @Override
  protected StoppedBy safeStop() {
    return route.guard != null && route.guard.rule().interruptOnTimeout
        ? StoppedBy.INTERRUPT
        : StoppedBy.NOTHING;
  }

  @Override
  public long movedAt() {
    return confirms.latestAt();
  }

  /** Without a time, {@code waitForConfirms} declares nothing, and false would mean "refused". */
  @Override
  protected Throwable timeoutException(String message, @Nullable Throwable cause) {
    Throwable marked = IoFailures.timeout(message, null);
    if (declaresTimeout) {
      return IoFailures.withCause(new TimeoutException(message), marked);
    }
    return woven.name().endsWith("OrDie")
        ? marked
        : IoFailures.withCause(
            new ShutdownSignalException(false, false, null, null, message + "; ", marked), marked);
  }

  @Override
  protected boolean isOutage(Throwable thrown) {
    return Failures.isOutage(thrown);
  }
}
