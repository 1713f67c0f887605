package dev.resilience.agent.clients.results.futures;

import dev.resilience.agent.clients.method.objects.FutureCode;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.PerClass;
import java.lang.reflect.Modifier;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Finds out how a future can be followed, and how one like it can be made. */
public final class Futures {
  private static final String SPRING = "org.springframework.util.concurrent.ListenableFuture";

  /** The library's interface through which a class of futures calls back, if it has one. */
  private static final ClassValue<Optional<ListenableType>> LISTENABLE =
      new PerClass<>(Futures::findListenable);

  private Futures() {}

  private static Optional<ListenableType> findListenable(Class<?> type) {
    if (type.getName().equals(SPRING)) {
      return Optional.of(new SpringFutures(type));
    }
    if (isGuavas(type.getName())) {
      return Optional.of(new GuavaFutures(type));
    }
    for (Class<?> implemented : type.getInterfaces()) {
      if (LISTENABLE.get(implemented).isPresent()) {
        return LISTENABLE.get(implemented);
      }
    }
    return type.getSuperclass() == null ? Optional.empty() : LISTENABLE.get(type.getSuperclass());
  }

  /** Guava's interface, a shaded copy of it, or the twin that Google's client libraries have. */
  private static boolean isGuavas(String name) {
    return name.endsWith(".common.util.concurrent.ListenableFuture")
        || name.equals("com.google.api.core.ApiFuture");
  }

  /** Whether the agent can make a future of this declared type. */
  public static boolean canMake(String declared) {
    switch (declared) {
      case "java.util.concurrent.CompletableFuture":
      case "java.util.concurrent.CompletionStage":
      case "java.util.concurrent.Future":
      case "java.util.concurrent.RunnableFuture":
      case "java.util.concurrent.FutureTask":
      case "java.util.concurrent.ForkJoinTask":
      case SPRING:
        return true;
      default:
        return isGuavas(declared);
    }
  }

  /**
   * Of the types that the agent can make, returns the one that is most like this class of futures.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The method's caller gets it.
  public static FutureType nearest(Class<?> type) {
    if (CompletionStage.class.isAssignableFrom(type)) {
      return FutureType.COMPLETION_STAGE;
    }
    Optional<ListenableType> listenable = LISTENABLE.get(type);
    if (listenable.isPresent()) {
      return listenable.get();
    }
    return ForkJoinTask.class.isAssignableFrom(type) ? ForkJoinPromise::new : TaskPromise::new;
  }

  /** Whether a future is of a class of the application's own, to which its caller may cast it. */
  public static boolean isSpecial(Object future) {
    Class<?> type = future.getClass();
    return type != CompletableFuture.class
        && !ClassShape.hasJdkName(type.getName())
        && !type.getName().startsWith("dev.resilience.agent.")
        && !ClassShape.isGenerated(type.getName())
        && !Modifier.isPrivate(type.getModifiers())
        && !type.isAnonymousClass()
        && (future instanceof CompletionStage || isApplicationsOwn(type));
  }

  private static boolean isApplicationsOwn(Class<?> type) {
    return Modifier.isPublic(type.getModifiers())
        && !type.getName().contains(".util.concurrent.")
        && !type.getName().startsWith("org.springframework.");
  }

  /** The eventual outcome of a Future or a CompletionStage that the method's caller holds. */
  public static CompletionStage<?> eventual(Object future, Environment environment) {
    return eventual(future, environment, () -> false);
  }

  /** The outcome of a future that only the agent holds, such as a fallback's. */
  public static CompletionStage<?> awaited(Object future, Environment environment) {
    CompletionStage<?> eventual = eventual(future, environment, () -> true);
    if (eventual instanceof UnreadFuture) {
      ((UnreadFuture) eventual).awaitOnWorker();
    }
    return eventual;
  }

  /** The outcome may be an {@link UnreadFuture}, but not while {@code willBeRead} holds. */
  static CompletionStage<?> eventual(
      Object future, Environment environment, BooleanSupplier willBeRead) {
    if (future instanceof CompletionStage) {
      return (CompletionStage<?>) future;
    }
    Optional<ListenableType> listenable = LISTENABLE.get(future.getClass());
    if (listenable.isPresent()) {
      CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
      try {
        listenable.get().listen((Future<?>) future, outcome);
        return outcome;
      } catch (ReflectiveOperationException takesNoListener) {
        // Any future can be polled.
      }
    }
    Future<?> plain = (Future<?>) future;
    return Polling.follow(
        listenable.isPresent() || FutureCode.onlyReads(plain)
            ? new PolledFuture(plain, environment)
            : new UnreadFuture(plain, environment, willBeRead));
  }

  /**
   * Does what {@link #eventual} does, for a caller who may wake before any listener is called, so
   * {@link Polling#checkNewest} has to know the future too.
   */
  public static CompletionStage<?> eventualBeforeNextCall(Object future, Environment environment) {
    CompletionStage<?> eventual = eventual(future, environment);
    if (eventual instanceof PolledFuture || !(future instanceof Future)) {
      return eventual;
    }
    PolledFuture polled = new PolledFuture((Future<?>) future, environment);
    eventual.whenComplete(polled::settle);
    return Polling.follow(polled);
  }

  /** Waits for a future, and gives its outcome to another. */
  static void copy(Future<?> future, CompletableFuture<@Nullable Object> outcome) {
    boolean interrupted = Thread.interrupted(); // Some futures would throw although they are done.
    try {
      while (!outcome.isDone()) {
        try {
          outcome.complete(future.get());
        } catch (InterruptedException e) {
          if (interrupted && future.isDone()) {
            outcome.completeExceptionally(e); // Asking once more would give the same.
          }
          interrupted = true;
        } catch (ExecutionException e) {
          outcome.completeExceptionally(e.getCause() == null ? e : e.getCause());
        } catch (RuntimeException | Error e) {
          outcome.completeExceptionally(e);
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
