package legacy.reactive;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Subscribes to {@link Feeds}, on a thread that must not block. The thread's name picks the rule.
 */
public final class Subscribers {
  private static final Map<String, Disposable> OPEN = new ConcurrentHashMap<>();
  private static final Map<String, Publisher<String>> ASSEMBLED = new ConcurrentHashMap<>();

  private Subscribers() {}

  private static Publisher<String> call(String method, String script) {
    switch (method) {
      case "one":
        return Feeds.INSTANCE.one(script);
      case "oneLater":
        return Feeds.INSTANCE.oneLater(script);
      case "onePage":
        return Feeds.INSTANCE.onePage(script);
      case "manyOf":
        return Feeds.INSTANCE.manyOf(Feeds.play(script));
      case "manyNumbers":
        return Feeds.INSTANCE.manyNumbers(script).take(3, true);
      case "manyUntil":
        return Feeds.INSTANCE.manyNumbers(script).takeUntil("2"::equals);
      default:
        return Feeds.INSTANCE.many(script);
    }
  }

  /** Calls the method only the first time, and then keeps its publisher. */
  public static void assemble(String method, String script) {
    ASSEMBLED.computeIfAbsent(method + script, key -> call(method, script));
  }

  private static Flux<String> signals(String rule, String method, String script) {
    assemble(method, script);
    return Flux.using(
        () -> Schedulers.newSingle(rule, true),
        thread ->
            Flux.from(Objects.requireNonNull(ASSEMBLED.get(method + script)))
                .hide()
                .subscribeOn(thread, false)
                .onErrorResume(failure -> Flux.just("error " + failure.getMessage()))
                .contextWrite(Context.of("user", "alice")),
        thread -> Schedulers.boundedElastic().schedule(thread::dispose));
  }

  /** The elements, and then the error's message if there is one. */
  public static String read(String rule, String method, String script) {
    List<String> all = signals(rule, method, script).collectList().block();
    return String.join(" ", all);
  }

  public static void open(String rule, String method, String script) {
    OPEN.put(
        script,
        signals(rule, method, script).subscribe(signal -> Feeds.events(script).add(signal)));
  }

  public static void cancel(String script) {
    Objects.requireNonNull(OPEN.remove(script)).dispose();
  }
}
