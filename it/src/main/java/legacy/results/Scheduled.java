package legacy.results;

import io.reactivex.rxjava3.core.BackpressureStrategy;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Single;
import io.reactivex.rxjava3.plugins.RxJavaPlugins;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Subscriptions whose work moves to other threads. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Scheduled {
  private Scheduled() {}

  /** The rules reject every call of {@code take} that is not part of giving something back. */
  static final class Lease {
    Completable take() {
      return Completable.complete();
    }

    Completable release() {
      return Completable.defer(this::take);
    }

    Completable rollback() {
      return Completable.timer(1, TimeUnit.MILLISECONDS).andThen(Completable.defer(this::take));
    }
  }

  public static List<String> giveBackAndTake(String method) {
    Lease lease = new Lease();
    List<String> seen = new CopyOnWriteArrayList<>();
    (method.equals("release") ? lease.release() : lease.rollback())
        .doOnComplete(() -> seen.add("given back"))
        .andThen(Completable.defer(lease::take))
        .onErrorComplete(thrown -> seen.add(Script.describe(thrown)))
        .blockingAwait();
    return seen;
  }

  static rx.Single<String> outer1(String script) {
    return inner1(script).subscribeOn(rx.schedulers.Schedulers.io());
  }

  static rx.Single<String> inner1(String script) {
    return rx.Single.fromCallable(() -> Script.run(script));
  }

  static io.reactivex.Flowable<String> outer2(String script) {
    return inner2(script).subscribeOn(io.reactivex.schedulers.Schedulers.io());
  }

  static io.reactivex.Flowable<String> inner2(String script) {
    return io.reactivex.Flowable.fromCallable(() -> Script.run(script));
  }

  static Single<String> outer3(String script) {
    return inner3(script).subscribeOn(Schedulers.io());
  }

  static Single<String> inner3(String script) {
    return Single.fromCallable(() -> Script.run(script));
  }

  public static String awaitOuter(int version, String script) {
    try {
      if (version == 1) {
        return outer1(script).toBlocking().value();
      }
      return version == 2 ? outer2(script).blockingSingle() : outer3(script).blockingGet();
    } catch (RuntimeException e) {
      return Script.describe(e);
    }
  }

  /** Fails on the client's own thread, once it is told to. */
  static Single<String> lateEmitter(ExecutorService client, CompletableFuture<?> told) {
    return Single.create(
        emitter -> client.execute(() -> emitter.onError(new IOException("late " + told.join()))));
  }

  static Flowable<String> lateSerialized(ExecutorService client, CompletableFuture<?> told) {
    return Flowable.create(
        emitter ->
            client.execute(
                () -> emitter.serialize().onError(new IOException("late " + told.join()))),
        BackpressureStrategy.BUFFER);
  }

  /** Only a wildcard selects it. */
  static Flowable<Long> lateEvents() {
    return Flowable.timer(600, TimeUnit.MILLISECONDS);
  }

  public static String awaitEvent() {
    return lateEvents().map(tick -> "event").onErrorReturn(Script::describe).blockingFirst();
  }

  /** Does its work before it returns. */
  public static Single<String> eager(String script) throws IOException, InterruptedException {
    return Single.just(Script.run(script));
  }

  /** Gives a scheduler a task from a client's callback, and fails there once it is told to. */
  static Single<String> lateTask(ExecutorService client, CompletableFuture<?> told) {
    Single<String> task =
        Single.fromCallable(
            () -> {
              throw new IOException("late " + told.join());
            });
    return Single.create(emitter -> client.execute(() -> emitter.onSuccess("")))
        .flatMap(first -> task.subscribeOn(Schedulers.from(client, true)));
  }

  /** Returns the caller's outcome, and then each error that RxJava could not deliver. */
  public static List<String> undeliverableAfterTimeout(String source) throws InterruptedException {
    List<String> seen = new CopyOnWriteArrayList<>();
    ExecutorService client = Executors.newSingleThreadExecutor();
    CompletableFuture<String> told = new CompletableFuture<>();
    RxJavaPlugins.setErrorHandler(thrown -> seen.add(Script.describe(thrown)));
    try {
      Single<String> late =
          source.equals("emitter")
              ? lateEmitter(client, told)
              : source.equals("task")
                  ? lateTask(client, told)
                  : lateSerialized(client, told).firstOrError();
      seen.add(late.onErrorReturn(Script::describe).blockingGet());
      RxJavaPlugins.onError(new IOException("unrelated"));
      told.complete("error");
      client.shutdown();
      client.awaitTermination(1, TimeUnit.MINUTES);
      return seen;
    } finally {
      RxJavaPlugins.setErrorHandler(null);
    }
  }
}
