package dev.resilience.agent.clients.amqp.typed;

import com.rabbitmq.client.ConfirmListener;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.ChannelN;
import com.rabbitmq.client.impl.recovery.RecoveryAwareChannelN;
import dev.resilience.agent.protocols.messaging.AcknowledgedSend;
import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One publish, which is judged by its confirm if the channel has those. Nothing stops it: a frame
 * that is half written would end the connection for all its channels.
 */
final class Publish extends AcknowledgedSend {
  /** RabbitMQ's own name for the exchange that clients call "". */
  private static final String DEFAULT_EXCHANGE = "amq.default";

  private final WeakReference<ChannelN> channel;
  private final PublishingChannel state;
  private volatile long sequenceNumber;

  /** The watchdog sets this field under its claim, which the end of the call waits for. */
  private boolean isBlocked;

  private Publish(
      Site site, Route route, Admission admission, ChannelN channel, PublishingChannel state) {
    super(site, route, admission, state.confirms, channel.getNextPublishSeqNo() > 0);
    this.channel = new WeakReference<>(channel);
    this.state = state;
  }

  static @Nullable ResilienceCall enter(
      Site site, ChannelN channel, PublishingChannel state, @Nullable Object[] arguments) {
    String exchange = "".equals(arguments[0]) ? DEFAULT_EXCHANGE : (String) arguments[0];
    if (exchange == null || isClosedForGood(channel)) {
      return null;
    }
    state.exchange = exchange;
    Route route = state.connection.address.route(site.rulebook.current(), exchange);
    if (route.isEmpty()) {
      return null;
    }
    // In an outage the socket takes a publish without confirms, and delivers it afterwards.
    boolean isBuffered =
        channel.getNextPublishSeqNo() == 0
            && channel.isOpen()
            && state.connection.blockedWrites.get() == 0;
    return new Publish(site, route, ofSend(state.isTransactional, isBuffered), channel, state)
        .enter(channel, arguments);
  }

  /** Such a channel fails long after the broker is well, and must not keep the circuit open. */
  private static boolean isClosedForGood(ChannelN channel) {
    ShutdownSignalException reason = channel.getCloseReason();
    return reason != null
        && !(channel instanceof RecoveryAwareChannelN && Failures.isOutage(reason));
  }

  @Override
  protected @Nullable Throwable beforeSending(ResilienceCall token) {
    if (mayBeStopped
        && route.guard != null
        && state.connection.blockedWrites.get() > 0
        && admission() != Admission.UNDER_WAY
        && !isOnConsumersThread()
        && !StaticInitializers.areRunningHere()) {
      return rejection(
          route.guard.says("rejected the call: an earlier publish is blocked on its connection"));
    }
    if (isFollowed) {
      sequenceNumber = Objects.requireNonNull(channel.get()).getNextPublishSeqNo();
      state.expect(sequenceNumber, this);
    }
    return null;
  }

  /** This publish cannot be ended, but later ones are kept from waiting behind it. */
  @Override
  public @Nullable Abort abort() {
    if (route.guard != null && !isBlocked) {
      isBlocked = true;
      state.connection.blockedWrites.incrementAndGet();
    }
    return null;
  }

  @Override
  protected Object afterSending(@Nullable Object result, @Nullable Throwable thrown, boolean isOurs)
      throws Throwable {
    if (isBlocked) {
      state.connection.blockedWrites.decrementAndGet();
    }
    if (thrown != null) {
      state.forget(sequenceNumber, this);
      if (isOurs) {
        tellSpringOfFailure();
        throw thrown;
      }
    }
    return ResilienceCall.KEEP;
  }

  /**
   * Spring expects a confirm from before the publish, and keeps the channel out of its cache until
   * that comes. The client's own failures close the channel, which Spring takes as a nack too.
   */
  private void tellSpringOfFailure() throws IOException {
    ChannelN own = Objects.requireNonNull(channel.get());
    Object listeners = Fields.read(own, "confirmListeners");
    if (listeners == null || own.getNextPublishSeqNo() == 0) {
      return;
    }
    for (Object listener : (Iterable<?>) listeners) {
      if (listener.getClass().getName().startsWith("org.springframework.amqp.")) {
        ((ConfirmListener) listener).handleNack(own.getNextPublishSeqNo(), false);
      }
    }
  }

  @Override
  protected void acknowledgementIsOverdue(Throwable timeout) {
    if (route.shadows.isEmpty()) {
      state.forget(sequenceNumber, this);
    }
  }

  @Override
  protected boolean isOutage(Throwable thrown) {
    return Failures.isOutage(thrown);
  }
}
