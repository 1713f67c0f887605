package dev.resilience.agent.clients.results.streams;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.method.MatchedRules;
import dev.resilience.agent.clients.method.MethodAdapter;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.PerClass;
import dev.resilience.agent.weave.Site;
import org.jspecify.annotations.Nullable;

/** Wraps what a method returns. The method's own body, which only assembles, runs as written. */
public abstract class PublisherAdapter implements Adapter {
  private static final String RICHER_TYPES = ".*\\.(Subject|Processor|(Connectable|Grouped)\\w+)";

  /** Whether callers may cast a publisher of a class to one that has more methods. */
  private static final ClassValue<Boolean> MAY_BE_CAST =
      new PerClass<>(
          type ->
              ClassShape.of(type).hierarchy().stream()
                  .anyMatch(each -> each.name.matches(RICHER_TYPES)));

  protected final MethodAdapter method;

  protected PublisherAdapter(Site site) {
    method = new MethodAdapter(site);
  }

  /** Wraps a publisher so that each subscription to it is a call. */
  protected abstract Object guarded(
      Object source, @Nullable Object receiver, @Nullable Object[] arguments);

  /** Wraps a publisher so that nothing is rejected or counted that a subscription to it calls. */
  protected abstract Object exempt(Object source);

  @Override
  public final @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    MatchedRules matched = method.rulesFor(receiver);
    if (arguments == null || matched == null || !matched.isSelected) {
      return matched != null && matched.givesBack ? givingBack() : null;
    }
    if (CallStack.current().isExempt()) {
      return new Returning(source -> mayBeCast(source) ? source : exempt(source));
    }
    // A shadow rule would rather miss these calls than make a cast fail.
    return method.assembling(
        source ->
            mayBeCast(source) && !matched.isEnforced
                ? source
                : guarded(source, receiver, arguments));
  }

  private static boolean mayBeCast(Object source) {
    return MAY_BE_CAST.get(source.getClass());
  }

  private ResilienceCall givingBack() {
    ResilienceCall exemption = CallStack.current().beginExemption();
    return new OnExit(new Returning(this::exempt), (source, thrown) -> exemption.left = true);
  }
}
