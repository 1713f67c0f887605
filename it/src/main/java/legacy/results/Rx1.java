package legacy.results;

import rx.Completable;
import rx.Observable;
import rx.Single;
import rx.schedulers.Schedulers;

/** Returns the types of RxJava 1. */
final class Rx1 {
  private Rx1() {}

  static Single<String> single(String script) {
    return work(script).toSingle();
  }

  static Completable completable(String script) {
    return work(script).toCompletable();
  }

  static Observable<String> observable(String script) {
    return work(script);
  }

  private static Observable<String> work(String script) {
    return Observable.fromCallable(() -> Script.run(script)).subscribeOn(Schedulers.io());
  }

  static Object await(Object source) {
    if (source instanceof Completable) {
      ((Completable) source).await();
      return "done";
    }
    return source instanceof Single
        ? ((Single<?>) source).toBlocking().value()
        : ((Observable<?>) source).toBlocking().single();
  }
}
