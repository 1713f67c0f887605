package legacy.reactive;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Methods that return publishers. A script says what each subscription does, in turn: "a,b,fail|c"
 * emits a and b and fails, and gives c from then on.
 */
public final class Feeds {
  static final Feeds INSTANCE = new Feeds();
  private static final Map<String, List<String>> EVENTS = new ConcurrentHashMap<>();

  private Feeds() {}

  /** What the source of this script has seen. */
  public static List<String> events(String script) {
    return EVENTS.computeIfAbsent(script, key -> new CopyOnWriteArrayList<>());
  }

  static Flux<String> play(String script) {
    List<String> events = events(script);
    return Flux.defer(
            () -> {
              String[] turns = script.replaceFirst(".*:", "").split("\\|", -1);
              int turn = (int) events.stream().filter("subscribe"::equals).count();
              events.add("subscribe");
              return Flux.fromArray(turns[Math.min(turn, turns.length - 1)].split(",", -1))
                  .concatMap(Feeds::step);
            })
        .doOnCancel(() -> events.add("cancel"));
  }

  private static Mono<String> step(String word) {
    switch (word) {
      case "fail":
        return Mono.error(new IOException("down"));
      case "hang":
        return Mono.never();
      case "pause":
        return Mono.delay(Duration.ofMillis(900)).then(Mono.empty());
      case "user":
        return Mono.deferContextual(context -> Mono.just(context.<String>get("user")));
      case "":
        return Mono.empty();
      default:
        return Mono.just(word);
    }
  }

  Mono<String> one(String script) {
    return play(script).singleOrEmpty();
  }

  /** A wrapper that reaches the method inside later, on another thread. */
  Mono<String> oneLater(String script) {
    return Mono.delay(Duration.ofMillis(1)).flatMap(tick -> one(script));
  }

  Flux<String> many(String script) {
    return play(script);
  }

  Flux<String> manyOf(Flux<String> upload) {
    return upload;
  }

  /** Endless, and made on the subscriber's own thread. */
  Flux<String> manyNumbers(String key) {
    return Flux.range(0, Integer.MAX_VALUE)
        .map(String::valueOf)
        .doOnRequest(n -> events(key).add("request " + n));
  }

  Mono<String> onePage(String url) {
    return Mono.delay(Duration.ofMillis(1)).then(Web.get(url));
  }

  Mono<String> spareOne(String script) {
    return script.contains("nospare")
        ? Mono.error(new IllegalStateException())
        : play("spare:user").single();
  }

  Flux<String> spareMany(String script, Throwable failure) {
    return play(script.contains("nospare") ? "spare:fail" : "spare:x,user");
  }
}
