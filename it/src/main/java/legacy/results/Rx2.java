package legacy.results;

import io.reactivex.Completable;
import io.reactivex.Flowable;
import io.reactivex.Maybe;
import io.reactivex.Observable;
import io.reactivex.Single;
import io.reactivex.schedulers.Schedulers;

/** Returns the types of RxJava 2. */
final class Rx2 {
  private Rx2() {}

  static Single<String> single(String script) {
    return work(script);
  }

  static Maybe<String> maybe(String script) {
    return work(script).toMaybe();
  }

  static Completable completable(String script) {
    return work(script).ignoreElement();
  }

  static Observable<String> observable(String script) {
    return work(script).toObservable();
  }

  static Flowable<String> flowable(String script) {
    return work(script).toFlowable();
  }

  private static Single<String> work(String script) {
    return Single.fromCallable(() -> Script.run(script)).subscribeOn(Schedulers.io());
  }

  static Object await(Object source) {
    if (source instanceof Completable) {
      ((Completable) source).blockingAwait();
      return "done";
    }
    if (source instanceof Observable) {
      return ((Observable<?>) source).blockingSingle();
    }
    if (source instanceof Flowable) {
      return ((Flowable<?>) source).blockingSingle();
    }
    return source instanceof Maybe
        ? ((Maybe<?>) source).blockingGet()
        : ((Single<?>) source).blockingGet();
  }
}
