package dev.resilience.agent.clients.method.fallback;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.kotlin.SuspendingCode;
import dev.resilience.agent.clients.method.objects.ByName;
import dev.resilience.agent.clients.results.HeldTypes;
import dev.resilience.agent.clients.results.ResultTypes;
import dev.resilience.agent.clients.results.futures.Futures;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.weave.Site;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The method that a {@code method} fallback calls, found and checked against the guarded one. */
final class FallbackMethod {
  private final List<Method> candidates = new ArrayList<>();
  private final Class<?> owner;
  private final int parameterCount;
  private final Class<?> answerType;
  private final Class<?> returnType;
  private final boolean givesFuture;
  private final Environment environment;

  /** The receiver for a method of another class that is not static. Threads race to make it. */
  private volatile @Nullable Object instance;

  /**
   * Throws with a message for the log if nothing fits.
   *
   * @param answerType what the guarded method returns, or its future holds
   */
  FallbackMethod(Class<?> owner, String name, Site site, Class<?> answerType)
      throws NoSuchMethodException {
    boolean suspends = site.method.isSuspending();
    MethodType whole = site.methodType();
    MethodType guarded =
        suspends
            ? whole.dropParameterTypes(whole.parameterCount() - 1, whole.parameterCount())
            : whole;
    this.owner = owner;
    this.parameterCount = guarded.parameterCount();
    this.answerType = answerType;
    this.returnType = guarded.returnType();
    this.givesFuture = ResultTypes.returnsFuture(site.method);
    this.environment = site.rulebook.environment;
    for (Method method : ByName.named(owner, name)) {
      Class<?> returned = method.getReturnType();
      boolean answers =
          answerType == void.class
              || boxed(answerType).isAssignableFrom(boxed(returned))
              || (givesFuture && CompletionStage.class.isAssignableFrom(returned))
              || (suspends ? returned == Object.class : returnType.isAssignableFrom(returned));
      if (HeldTypes.isSuspending(method)) {
        answers = suspends && givesTheSame(method, site);
      }
      // Inside its own call it would pass no guard, and repeat whatever it had done.
      boolean isItself =
          name.equals(site.name())
              && (owner.isAssignableFrom(site.type()) || method.getDeclaringClass() == site.type())
              && Arrays.equals(method.getParameterTypes(), whole.parameterArray());
      if (answers && takes(method, guarded) && !isItself) {
        candidates.add(method);
      }
    }
    if (candidates.stream().anyMatch(this::hasTwin)) {
      throw new NoSuchMethodException(
          owner.getName()
              + " has several functions "
              + name
              + " that differ only in their value classes");
    }
    if (candidates.isEmpty()) {
      throw new NoSuchMethodException(
          owner.getName()
              + " has no other method "
              + name
              + " that takes the same parameters, then perhaps a Throwable, and returns "
              + answerType.getName());
    }
  }

  /**
   * Whether two Kotlin functions differ only in their value classes, and so cannot be told apart.
   */
  private boolean hasTwin(Method method) {
    return candidates.stream()
        .anyMatch(
            other ->
                !other.getName().equals(method.getName())
                    && Arrays.equals(other.getParameterTypes(), method.getParameterTypes()));
  }

  private static boolean givesTheSame(Method suspending, Site site) {
    Class<?> wanted = HeldTypes.erased(HeldTypes.of(site));
    Class<?> given = HeldTypes.erased(HeldTypes.of(suspending));
    return given == Object.class || wanted.isAssignableFrom(given);
  }

  /** A suspend function's continuation is none of the parameters that its source shows. */
  private static Class<?>[] parametersOf(Method method) {
    Class<?>[] all = method.getParameterTypes();
    return HeldTypes.isSuspending(method) ? Arrays.copyOf(all, all.length - 1) : all;
  }

  private static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  private static boolean takes(Method method, MethodType guarded) {
    Class<?>[] own = parametersOf(method);
    int extra = own.length - guarded.parameterCount();
    for (int i = 0; extra >= 0 && i < guarded.parameterCount(); i++) {
      if (!boxed(own[i]).isAssignableFrom(boxed(guarded.parameterType(i)))) {
        return false;
      }
    }
    return extra == 0 || (extra == 1 && Throwable.class.isAssignableFrom(own[own.length - 1]));
  }

  /** Null if the only candidates take another type of exception. */
  @Nullable CompletableFuture<?> call(CallView call) throws Throwable {
    Throwable thrown = asTaken(call.thrown());
    Method method = choose(thrown);
    if (method == null) {
      return null;
    }
    List<@Nullable Object> arguments = new ArrayList<>();
    if (!Modifier.isStatic(method.getModifiers())) {
      arguments.add(owner.isInstance(call.receiver()) ? call.receiver() : instance());
    }
    arguments.addAll(Arrays.asList(call.arguments()));
    if (parametersOf(method).length > parameterCount) {
      arguments.add(thrown);
    }
    MethodHandle handle = Access.lookup().unreflect(method).asFixedArity();
    if (HeldTypes.isSuspending(method)) {
      SuspendingCode code =
          continuation ->
              MethodHandles.insertArguments(handle, 0, arguments.toArray()).invoke(continuation);
      return CompletableFuture.completedFuture(code);
    }
    Object answer = handle.invokeWithArguments(arguments);
    if (givesFuture && answer != null && returnType.isInstance(answer)) {
      answer = Futures.awaited(answer, environment);
    }
    if (givesFuture && answer instanceof CompletionStage) {
      // It is copied, since the fallback's own future may be shared and ours may be cancelled.
      return ((CompletionStage<?>) answer).thenApply(value -> value).toCompletableFuture();
    }
    if (answer == null && answerType.isPrimitive() && answerType != void.class) {
      throw new NullPointerException();
    }
    return CompletableFuture.completedFuture(answer);
  }

  /**
   * A fallback that was written for Resilience4j's time limiter takes a TimeoutException, so it
   * gets one for a timeout of the agent's.
   */
  private @Nullable Throwable asTaken(@Nullable Throwable thrown) {
    if (thrown == null
        || thrown instanceof TimeoutException
        || !Causes.include(thrown, TimedOut.class)) {
      return thrown;
    }
    Throwable plain = new TimeoutException(thrown.getMessage()).initCause(thrown);
    Method best = choose(plain);
    return best != null && exceptionOf(best) == TimeoutException.class ? plain : thrown;
  }

  /** The class of the method's exception parameter, or Object if it has none. */
  private Class<?> exceptionOf(Method method) {
    return parametersOf(method).length > parameterCount
        ? method.getParameterTypes()[parameterCount]
        : Object.class;
  }

  /** Chooses the method with the most specific exception parameter, or else one that has none. */
  private @Nullable Method choose(@Nullable Throwable thrown) {
    Method best = null;
    Class<?> bestTakes = null;
    for (Method method : candidates) {
      Class<?> takes = exceptionOf(method);
      if ((thrown == null || takes.isInstance(thrown))
          && (bestTakes == null || (bestTakes != takes && bestTakes.isAssignableFrom(takes)))) {
        best = method;
        bestTakes = takes;
      }
    }
    return best;
  }

  private Object instance() throws Throwable {
    Object made = instance;
    if (made == null) {
      try {
        made = Access.lookup().findStaticGetter(owner, "INSTANCE", owner).invoke();
      } catch (NoSuchFieldException isNoKotlinObject) {
        made = Access.lookup().findConstructor(owner, MethodType.methodType(void.class)).invoke();
      }
      instance = made;
    }
    return made;
  }
}
