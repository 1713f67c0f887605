package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Objects;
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

  /** These are null for the simple container. */
  private final @Nullable PrivateField<Object> transactionManager;

  private final @Nullable PrivateField<Object> transactionDefinition;

  /** By the first argument, which is the container's invoker or session. */
  private final WeakIdentityMap<Object, ConsumerPause> pauses = new WeakIdentityMap<>();

  SpringJmsAdapter(Site site) throws ReflectiveOperationException {
    environment = site.rulebook.environment;
    boolean polls = site.name().equals("receiveAndExecute");
    transactionManager = polls ? new PrivateField<>(site.type(), "transactionManager") : null;
    transactionDefinition = polls ? new PrivateField<>(site.type(), "transactionDefinition") : null;
  }

  @Override
  public @Nullable ResilienceCall on(Object container, @Nullable Object[] arguments) {
    Object given = transactionManager == null ? arguments[1] : null;
    MessageInHand current = MessageInHand.current();
    if (current instanceof PushedMessage) {
      ((PushedMessage) current).message = given;
      return null;
    }
    if (arguments[0] == null) {
      return null;
    }
    ConsumerPause pause = pauses.get(arguments[0]);
    if (pause == null) {
      pause = pauses.putIfAbsent(arguments[0], new ConsumerPause(environment, "JMS consumer"));
    }
    BooleanSupplier isStopping = () -> !Fields.is(container, "isRunning");
    boolean resumed = pause.await(Environment.NEVER, isStopping);
    if (!resumed && transactionManager != null && isStopping.getAsBoolean()) {
      return Skipped.returning(false);
    }
    MessageInHand message = new PushedMessage(pause, given, isStopping);
    int seconds = transactionTimeoutSeconds(container);
    if (seconds > 0) {
      message.transactionBegan(TimeUnit.SECONDS.toNanos(seconds));
    }
    return message.handleUntilExit();
  }

  /** Returns a negative number if there is no transaction, or it has no timeout. */
  private int transactionTimeoutSeconds(Object container) {
    Object manager = transactionManager == null ? null : transactionManager.get(container);
    if (manager == null || transactionDefinition == null) {
      return -1;
    }
    int seconds = number(transactionDefinition.require(container), "getTimeout");
    if (seconds < 0 && isA(manager, "AbstractPlatformTransactionManager")) {
      seconds = number(manager, "getDefaultTimeout");
    }
    return seconds < 0 && isA(manager, "JtaTransactionManager")
        ? ASSUMED_JTA_TIMEOUT_SECONDS
        : seconds;
  }

  private static int number(Object owner, String getter) {
    return (Integer) Objects.requireNonNull(Fields.call(owner, getter));
  }

  private static boolean isA(Object instance, String simpleName) {
    for (Class<?> type = instance.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().endsWith("." + simpleName)) {
        return true;
      }
    }
    return false;
  }
}
