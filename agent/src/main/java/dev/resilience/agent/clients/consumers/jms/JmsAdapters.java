package dev.resilience.agent.clients.consumers.jms;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.consumers.Broker;
import dev.resilience.agent.clients.consumers.ConsumerPause;
import dev.resilience.agent.clients.consumers.MessageInHand;
import dev.resilience.agent.clients.consumers.PollingLoop;
import dev.resilience.agent.clients.consumers.WithFirstArgument;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Site;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Makes the adapter of each method of a JMS connection, session, consumer, listener or container.
 */
public final class JmsAdapters {
  /** An application server may have a transaction around its listener, often of a minute. */
  private static final long ASSUMED_TRANSACTION_NANOS = 60_000_000_000L;

  private JmsAdapters() {}

  public static InstanceAdapter of(Site site) {
    Environment environment = site.rulebook.environment;
    String name = site.name();
    if (name.equals("receiveAndExecute") || name.equals("invokeListener")) {
      return new SpringJmsAdapter(site);
    }
    if (name.startsWith("receive")) {
      return (consumer, arguments) ->
          PollingLoop.poll(
              environment,
              Broker.JMS,
              consumer,
              name.endsWith("NoWait") ? 0 : timeoutNanos(arguments));
    }
    if (name.startsWith("create")) {
      return (owner, arguments) ->
          OnExit.withResult(environment, made -> StopsInProgress.noteOwner(made, owner));
    }
    switch (name) {
      case "setMessageListener":
        Class<?> api = site.methodType().parameterType(0);
        return (consumer, arguments) -> setListener(environment, api, consumer, arguments[0]);
      case "getMessageListener":
        return (consumer, arguments) -> new Returning(WaitingListener::unwrap);
      case "onMessage":
        return (listener, arguments) -> onMessage(environment, arguments[0]);
      default:
        return (stopped, arguments) -> StopsInProgress.enter(environment, stopped);
    }
  }

  /** The timeout is the last argument. With none, or with 0, the method blocks without end. */
  private static long timeoutNanos(@Nullable Object[] arguments) {
    Object last = arguments.length == 0 ? null : arguments[arguments.length - 1];
    long millis = last instanceof Long ? (Long) last : 0;
    return millis == 0
        ? Environment.NEVER
        : Environment.nanos(Duration.ofMillis(Math.max(0, millis)));
  }

  /**
   * Spring's container drops a message that reaches it after it was told to stop, so its listener
   * must not be kept waiting here. It waits inside the container.
   */
  private static @Nullable ResilienceCall setListener(
      Environment environment, Class<?> api, Object consumer, @Nullable Object listener) {
    if (listener == null
        || listener.getClass().getName().startsWith("org.springframework.jms.listener.")) {
      return null;
    }
    return new WithFirstArgument(
        new Object[1], WaitingListener.wrap(environment, api, consumer, listener));
  }

  /** Covers a message-driven bean, and a listener that was set before the agent was attached. */
  private static @Nullable ResilienceCall onMessage(
      Environment environment, @Nullable Object given) {
    if (MessageInHand.current() != null) {
      return null;
    }
    MessageInHand message =
        new JmsMessage(
            new ConsumerPause(environment, Broker.JMS.consumerName),
            given,
            () -> StopsInProgress.isAnyBlocked(environment.now()));
    message.transactionBegan(ASSUMED_TRANSACTION_NANOS);
    return message.handleUntilExit();
  }
}
