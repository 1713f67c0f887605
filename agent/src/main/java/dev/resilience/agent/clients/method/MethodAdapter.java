package dev.resilience.agent.clients.method;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the rules for a method, once for each class that it is called on and each rules file. */
public final class MethodAdapter implements Adapter {
  private final Site site;
  private final Class<?> declaring;
  private final GuardedMethod guarded;

  /**
   * The binding of the first class seen, which for most methods is the only one. Immutable, so
   * threads may race.
   */
  private @Nullable Binding usual;

  /** Kept with each class, which may belong to a loader that goes before this method's does. */
  private final ClassValue<AtomicReference<@Nullable Binding>> others =
      new ClassValue<AtomicReference<@Nullable Binding>>() {
        @Override
        protected AtomicReference<@Nullable Binding> computeValue(Class<?> type) {
          return new AtomicReference<>();
        }
      };

  public MethodAdapter(Site site) {
    this.site = site;
    this.declaring = site.type();
    this.guarded = new GuardedMethod(site);
  }

  @Override
  public boolean changesItsWants() {
    return true;
  }

  @Override
  public boolean wantsArguments() {
    Binding binding = usual;
    return binding == null
        || binding.needsArguments
        || binding.routes.rules != site.rulebook.current();
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    Binding binding = binding(receiver, arguments != null);
    Route route = binding == null ? Route.NONE : binding.routes.route();
    if (binding == null || route.isEmpty()) {
      return binding != null && binding.givesBack ? CallStack.current().beginExemption() : null;
    }
    MethodOperation operation = binding.operation(receiver, arguments);
    if (guarded.future != null) {
      return arguments == null ? null : Calls.get().async(route, operation, receiver, arguments);
    }
    return Calls.get().blocking(route, operation, receiver, arguments);
  }

  /** Whether a rule names the method, when it is called on this receiver. */
  public boolean isSelected(@Nullable Object receiver) {
    Binding binding = binding(receiver, true);
    return binding != null && !binding.routes.matching.isEmpty();
  }

  /** Whether a wildcard has left the method out, since it gives something back. */
  public boolean givesBack(@Nullable Object receiver) {
    Binding binding = binding(receiver, true);
    return binding != null && binding.givesBack;
  }

  /**
   * Starts a call that begins after its method has returned, as a subscription does. Returns false,
   * having done nothing, if it passes no guard.
   */
  public <T extends MethodOperation & StartsAttempts> boolean start(
      @Nullable Object receiver,
      @Nullable Object[] arguments,
      @Nullable EnclosingAttempt outer,
      Function<MethodOperation, T> call) {
    Binding binding = binding(receiver, true);
    if (binding == null) {
      return false;
    }
    T operation = call.apply(binding.operation(receiver, arguments));
    return Calls.get().start(binding.routes.route(), operation, receiver, arguments, outer);
  }

  private @Nullable Binding binding(@Nullable Object receiver, boolean hasArguments) {
    Class<?> type = receiver == null ? declaring : receiver.getClass();
    Binding binding = usual;
    return binding != null
            && binding.type == type
            && binding.routes.rules == site.rulebook.current()
        ? binding
        : bindingFor(type, hasArguments);
  }

  private @Nullable Binding bindingFor(Class<?> type, boolean hasArguments) {
    ActiveRules rules = site.rulebook.current();
    AtomicReference<@Nullable Binding> slot = others.get(type);
    Binding binding = slot.get();
    if (binding != null && binding.routes.rules == rules) {
      return binding;
    }
    Binding stale = binding;
    CallStack stack = CallStack.beginOwnCalls();
    try {
      if (stack.isInNestedOwnCall()) {
        return null;
      }
      binding = Privileged.get(() -> new Binding(guarded, type, rules));
    } finally {
      stack.endOwnCalls();
    }
    slot.set(binding);
    Binding first = usual;
    if ((first == null || first.routes.rules != rules)
        && Privileged.loaderOf(type) == Privileged.loaderOf(declaring)) {
      usual = binding;
    }
    // A reload came between the woven code's question and its call.
    return binding.needsArguments && !hasArguments ? stale : binding;
  }
}
