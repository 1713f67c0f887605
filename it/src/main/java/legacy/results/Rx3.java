package legacy.results;

import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.core.Observable;
import io.reactivex.rxjava3.core.Single;
import io.reactivex.rxjava3.schedulers.Schedulers;

/** Returns the types of RxJava 3. */
final class Rx3 {
  private Rx3() {}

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
