package dev.resilience.agent.clients.jms;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.weave.Site;
import org.jspecify.annotations.Nullable;

/** The adapter of one method in which a provider connects or sends. */
abstract class ProviderCalls implements InstanceAdapter {
  /** This is the value of JMS's {@code DeliveryMode.PERSISTENT}. */
  static final int PERSISTENT = 2;

  final Site site;
  final JmsExceptions exceptions;

  ProviderCalls(Site site) throws ReflectiveOperationException {
    this.site = site;
    this.exceptions = new JmsExceptions(site);
  }

  /** Describes a call of the method. Returns null for one that no guard is to see. */
  abstract @Nullable JmsCall describe(Object receiver, @Nullable Object[] arguments);

  @Override
  public final @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments) {
    JmsCall call = describe(receiver, arguments);
    return call == null ? null : call.enter(receiver, arguments);
  }
}
