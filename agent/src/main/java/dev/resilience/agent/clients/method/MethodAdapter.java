package dev.resilience.agent.clients.method;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.results.futures.Polling;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PerClass;
import dev.resilience.agent.weave.Site;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds the rules for a method, once for each class that it is called on and each rules file. */
public final class MethodAdapter implements Adapter {
  private final Site site;
  private final GuardedMethod guarded;

  /**
   * The rules matched for the first class seen, which for most methods is the only one. Immutable,
   * so threads may race.
   */
  private @Nullable MatchedRules usual;

  /**
   * The rules matched for every class. Each class keeps its own, since its loader may be collected
   * before this method's is.
   */
  private final ClassValue<AtomicReference<@Nullable MatchedRules>> others =
      new PerClass<>(type -> new AtomicReference<>());

  public MethodAdapter(Site site) {
    this.site = site;
    this.guarded = new GuardedMethod(site);
  }

  @Override
  public boolean changesItsWants() {
    return true;
  }

  @Override
  public boolean wantsArguments() {
    MatchedRules matched = usual;
    return matched == null
        || matched.needsArguments
        || matched.routes.rules != site.rulebook.current();
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    MatchedRules matched = match(receiver, arguments != null);
    Route route = matched == null ? Route.NONE : matched.routes.route();
    if (matched == null || route.isEmpty()) {
      return matched != null && matched.givesBack ? CallStack.current().beginExemption() : null;
    }
    if (guarded.asyncProxy != null && guarded.asyncProxy.handsOver(receiver)) {
      return null;
    }
    MethodOperation operation = matched.operation(receiver, arguments);
    if (guarded.returnsFuture || guarded.returnsOwnFuture) {
      return arguments == null ? null : enterFuture(route, operation, receiver, arguments);
    }
    return Calls.get().blocking(route, operation, receiver, arguments);
  }

  private @Nullable ResilienceCall enterFuture(
      Route route,
      MethodOperation operation,
      @Nullable Object receiver,
      @Nullable Object[] arguments) {
    if (guarded.returnsStage) {
      return Calls.get().async(route, operation, receiver, arguments);
    }
    Polling.checkNewest();
    if (guarded.returnsFuture) {
      return Calls.get().async(route, new FutureOperation(operation), receiver, arguments);
    }
    // Shadow rules alone replace no future, so they can follow any.
    return route.guard == null
        ? Calls.get().async(route, operation, receiver, arguments)
        : Calls.get().blocking(route, new OwnFutureOperation(operation), receiver, arguments);
  }

  /**
   * What the rules mean for a call on this receiver. It may be null inside the agent's own calls.
   */
  public @Nullable MatchedRules rulesFor(@Nullable Object receiver) {
    return match(receiver, true);
  }

  /** Returns the token of a method that only assembles a publisher, which is then wrapped. */
  public ResilienceCall assembling(UnaryOperator<Object> wrap) {
    return new OnExit(new Returning(wrap), (publisher, thrown) -> guarded.warnIfOutage(thrown));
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
    MatchedRules matched = rulesFor(receiver);
    if (matched == null) {
      return false;
    }
    T operation = call.apply(matched.operation(receiver, arguments));
    return Calls.get().start(matched.routes.route(), operation, receiver, arguments, outer);
  }

  private @Nullable MatchedRules match(@Nullable Object receiver, boolean hasArguments) {
    Class<?> type = receiver == null ? guarded.declaring : receiver.getClass();
    MatchedRules matched = usual;
    return matched != null
            && matched.type == type
            && matched.routes.rules == site.rulebook.current()
        ? matched
        : matchAnew(type, hasArguments);
  }

  private @Nullable MatchedRules matchAnew(Class<?> type, boolean hasArguments) {
    ActiveRules rules = site.rulebook.current();
    AtomicReference<@Nullable MatchedRules> slot = others.get(type);
    MatchedRules matched = slot.get();
    if (matched != null && matched.routes.rules == rules) {
      return matched;
    }
    MatchedRules stale = matched;
    CallStack stack = CallStack.beginOwnCalls();
    try {
      if (stack.isInNestedOwnCall()) {
        return null;
      }
      matched = Privileged.get(() -> new MatchedRules(guarded, type, rules));
    } finally {
      stack.endOwnCalls();
    }
    slot.set(matched);
    MatchedRules first = usual;
    if ((first == null || first.routes.rules != rules)
        && Privileged.loaderOf(type) == Privileged.loaderOf(guarded.declaring)) {
      usual = matched;
    }
    // A reload came between the woven code's question and its call.
    return matched.needsArguments && !hasArguments ? stale : matched;
  }
}
