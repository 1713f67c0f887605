package dev.resilience.agent.clients.kotlin.typed;

import dev.resilience.agent.clients.kotlin.ValueClass;
import dev.resilience.agent.clients.method.MatchedRules;
import dev.resilience.agent.clients.method.MethodAdapter;
import dev.resilience.agent.clients.results.HeldTypes;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PerClass;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.util.Arrays;
import java.util.Optional;
import kotlin.coroutines.Continuation;
import org.jspecify.annotations.Nullable;

/** Tells a new call of a suspend function from a resumption, which enters the same method. */
public final class Adapters implements Adapter.Factory {
  /** The compiler's state machines keep their place in this field. */
  private static final ClassValue<Optional<PrivateField<Object>>> LABELS =
      new PerClass<>(
          type ->
              Optional.ofNullable(PrivateField.<Object>ifAny(type, "label"))
                  .filter(label -> label.type() == int.class));

  private final Jobs jobs = Jobs.find();

  @Override
  public Adapter create(Site site) {
    MethodAdapter method = new MethodAdapter(site);
    ValueClass valueClass = ValueClass.of(HeldTypes.of(site));
    return (receiver, arguments) -> {
      if (arguments == null || arguments[arguments.length - 1] == null) {
        return null;
      }
      @SuppressWarnings("unchecked") // A continuation takes whatever its function gives.
      Continuation<Object> caller = (Continuation<Object>) arguments[arguments.length - 1];
      MatchedRules matched = method.rulesFor(receiver);
      if (matched == null || !matched.isSelected) {
        return matched != null && matched.givesBack ? givingBack(arguments, caller) : null;
      }
      // What a cancelled coroutine still calls is cleaning up too.
      if (jobs.cancellationOf(caller.getContext()) != null || Frames.isCleaningUp(caller)) {
        return CallStack.current().beginExemption();
      }
      return isResumption(caller)
          ? null
          : new Entry(
              method,
              receiver,
              Arrays.copyOf(arguments, arguments.length - 1),
              new Caller(caller, jobs, valueClass, site.rulebook.environment));
    };
  }

  /** A new call gets a frame by which the functions inside it know it after any suspension. */
  private static ResilienceCall givingBack(
      @Nullable Object[] arguments, Continuation<Object> caller) {
    ResilienceCall exemption = CallStack.current().beginExemption();
    if (!isResumption(caller)) {
      @Nullable Object[] marked = arguments.clone();
      marked[marked.length - 1] = new Frames.GivingBack(caller);
      exemption.replacements = marked;
    }
    return exemption;
  }

  /** A state machine sets the sign bit of its label just before it enters its function again. */
  private static boolean isResumption(Object continuation) {
    Optional<PrivateField<Object>> label = LABELS.get(continuation.getClass());
    return label.isPresent() && (Integer) label.get().require(continuation) < 0;
  }

  /** The token of a new call. Its attempts run the body, each with a continuation of its own. */
  private static final class Entry extends ResilienceCall {
    private final MethodAdapter method;
    private final @Nullable Object receiver;
    private final @Nullable Object[] arguments;
    private final Caller caller;
    private boolean runsAsWritten;

    Entry(
        MethodAdapter method,
        @Nullable Object receiver,
        @Nullable Object[] arguments,
        Caller caller) {
      this.method = method;
      this.receiver = receiver;
      this.arguments = arguments;
      this.caller = caller;
      skip = true;
    }

    @Override
    public @Nullable Object exit(
        @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] original)
        throws Throwable {
      if (runsAsWritten) {
        return KEEP;
      }
      runsAsWritten =
          !method.start(
              receiver,
              arguments,
              Frames.enclosingAttempt(caller.continuation),
              operation -> new SuspendCall(operation, receiver, arguments, caller));
      return runsAsWritten ? AGAIN : caller.returnOrSuspend();
    }
  }
}
