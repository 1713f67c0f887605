package legacy.safety;

import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A reactive client with methods that give something back. */
public final class ReactiveLending {
  private ReactiveLending() {}

  /** Its clean-up is made of its own other methods. */
  static final class Client {
    String ping() {
      return "pong";
    }

    Mono<String> send() {
      return Mono.just("pong");
    }

    Mono<String> rollback() {
      return send();
    }

    Mono<String> release() {
      return Mono.fromCallable(this::ping);
    }

    Flux<String> commit() {
      return Flux.just(1).publishOn(Schedulers.parallel()).flatMap(unused -> send());
    }

    @Nullable String close() {
      return send().subscribeOn(Schedulers.parallel()).block();
    }
  }

  public static @Nullable String call(String method) {
    Client client = new Client();
    switch (method) {
      case "rollback":
        return client.rollback().block();
      case "release":
        return client.release().block();
      case "commit":
        return client.commit().blockLast();
      case "close":
        return client.close();
      default:
        return client.release().map(released -> client.ping()).block();
    }
  }
}
