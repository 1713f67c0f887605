package legacy.results;

import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Observable;
import io.reactivex.rxjava3.subjects.PublishSubject;
import io.reactivex.rxjava3.subscribers.TestSubscriber;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Streams of several elements. */
public final class Streams {
  private Streams() {}

  static Flowable<Integer> numbers(List<Long> requests) {
    return Flowable.range(1, 1000).doOnRequest(requests::add);
  }

  static rx.Observable<@Nullable String> withNull() {
    return rx.Observable.just("a", null, "b");
  }

  static rx.Observable<String> shared(Future<String> future) {
    return rx.Observable.from(future).subscribeOn(rx.schedulers.Schedulers.io());
  }

  static Observable<String> breaksOff(String script) {
    return Observable.fromCallable(() -> Script.run(script))
        .concatWith(Observable.error(new IOException("cut")));
  }

  static Observable<String> spare(String script) {
    return Observable.just("x", "y", "z");
  }

  /** Returns the elements that came, and the requests that reached the source. */
  public static String takeTwo() {
    List<Long> requests = new CopyOnWriteArrayList<>();
    TestSubscriber<Integer> subscriber = numbers(requests).test(2);
    return subscriber.values() + " " + requests;
  }

  static Observable<String> events() {
    return PublishSubject.create();
  }

  public static boolean getsItsSubject() {
    return events() instanceof PublishSubject;
  }

  public static String readNull() {
    return withNull().toList().toBlocking().single().toString();
  }

  public static String read(String script) {
    return breaksOff(script).onErrorReturn(Script::describe).toList().blockingGet().toString();
  }

  public static String awaitShared() {
    CompletableFuture<String> future = new CompletableFuture<>();
    return shared(future).onErrorReturn(Script::describe).toBlocking().single()
        + ", cancelled: "
        + future.isCancelled();
  }
}
