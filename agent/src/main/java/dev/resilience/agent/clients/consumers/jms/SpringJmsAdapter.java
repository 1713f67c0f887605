package dev.resilience.agent.clients.consumers.jms;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.consumers.Broker;
import dev.resilience.agent.clients.consumers.ConsumerPause;
import dev.resilience.agent.clients.consumers.MessageInHand;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One round of a Spring JMS container. The default container waits before it begins its transaction
 * and receives. The simple one is given its messages, and waits just before it calls the listener.
 */
final class SpringJmsAdapter implements InstanceAdapter {
  /** Spring does not know JTA's default timeout. That of Atomikos is the shortest in common use. */
  private static final int ASSUMED_JTA_TIMEOUT_SECONDS = 10;

  private final Environment environment;

  /** Whether the woven method receives a message, and is not given one. */
  private final boolean receives;

  /** The key is the first argument, which is the container's invoker or session. */
  private final WeakIdentityMap<Object, ConsumerPause> pauses = new WeakIdentityMap<>();

  SpringJmsAdapter(Site site) {
    environment = site.rulebook.environment;
    receives = site.name().equals("receiveAndExecute");
  }

  @Override
  public @Nullable ResilienceCall on(Object container, @Nullable Object[] arguments) {
    Object given = receives ? null : arguments[1];
    MessageInHand current = MessageInHand.current();
    if (current instanceof JmsMessage) {
      ((JmsMessage) current).message = given;
      return null;
    }
    if (arguments[0] == null) {
      return null;
    }
    ConsumerPause pause = pauses.get(arguments[0]);
    if (pause == null) {
      pause =
          pauses.putIfAbsent(arguments[0], new ConsumerPause(environment, Broker.JMS.consumerName));
    }
    BooleanSupplier isStopping = () -> !Fields.is(container, "isRunning");
    boolean resumed = pause.await(Environment.NEVER, isStopping);
    if (!resumed && receives && isStopping.getAsBoolean()) {
      return Skipped.returning(false);
    }
    MessageInHand message = new JmsMessage(pause, given, isStopping);
    int seconds = receives ? transactionTimeoutSeconds(container) : -1;
    if (seconds > 0) {
      message.transactionBegan(TimeUnit.SECONDS.toNanos(seconds));
    }
    if (!receives) {
      message.waitEnded();
    }
    return message.handleUntilExit();
  }

  /** Returns a negative number if there is no transaction, or it has no timeout. */
  private static int transactionTimeoutSeconds(Object container) {
    Object manager = Fields.read(container, "transactionManager");
    if (manager == null) {
      return -1;
    }
    Object own = Fields.follow(container, "transactionDefinition", "timeout");
    for (Object seconds : Arrays.asList(own, Fields.read(manager, "defaultTimeout"))) {
      if (seconds instanceof Integer && (Integer) seconds >= 0) {
        return (Integer) seconds;
      }
    }
    boolean isJta = Fields.find(manager, "userTransaction") != null;
    return isJta ? ASSUMED_JTA_TIMEOUT_SECONDS : -1;
  }
}
