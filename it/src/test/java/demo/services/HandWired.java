package demo.services;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.decorators.Decorators;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.github.resilience4j.timelimiter.TimeLimiter;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;

/**
 * The demo's four services as they would be with Resilience4j written into them: the policies of
 * demo-services/rules.yml, with the agent's defaults spelt out. Resilience4j has no retry budget,
 * and no auto wait. The class is in the services' package to use their web server.
 */
public final class HandWired {
  private static final class BadStatus extends Exception {
    private static final long serialVersionUID = 1;
  }

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final CircuitBreaker breaker = CircuitBreaker.of("next", impatient().build());
  private final URI next;

  private HandWired(String next) {
    this.next = URI.create(next);
  }

  /** Takes the simple name of a service's class, then that service's own arguments. */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    Service service =
        switch (args[0]) {
          case "Storefront" -> new HandWired(args[2]).storefront();
          case "Orders" -> new HandWired(args[2]).orders();
          case "Inventory" -> new HandWired(args[2]).inventory();
          case "Warehouse" -> warehouse();
          default -> throw new IllegalArgumentException(args[0]);
        };
    service.serve(args[1]);
  }

  private Service storefront() {
    return new Service(16).page("/order", guarded("/quote")).page("/catalog", guarded("/products"));
  }

  private Service orders() {
    Callable<String> availability = guarded("/availability");
    return new Service(16)
        .page("/quote", () -> "teapot, price 12, " + availability.call())
        .page("/products", () -> "teapot, kettle, mug");
  }

  private Service inventory() {
    // Of the statuses that D gives, the agent retries none.
    RetryConfig retry =
        RetryConfig.custom()
            .maxAttempts(2)
            .intervalFunction(attempt -> ThreadLocalRandom.current().nextLong(50))
            .retryExceptions(IOException.class, TimeoutException.class)
            .build();
    Callable<String> stock =
        Decorators.ofCallable(get("/stock", 500))
            .withBulkhead(
                Bulkhead.of("warehouse", BulkheadConfig.custom().maxConcurrentCalls(8).build()))
            .withCircuitBreaker(breaker)
            .withRetry(Retry.of("warehouse", retry))
            .withFallback(failure -> "unknown")
            .decorate();
    return new Service(16).page("/availability", () -> "stock " + stock.call());
  }

  /** D's own queries, which are private, behind a breaker. */
  private static Service warehouse() throws ReflectiveOperationException {
    Constructor<Warehouse> constructor = Warehouse.class.getDeclaredConstructor();
    constructor.setAccessible(true);
    Warehouse warehouse = constructor.newInstance();
    CircuitBreaker database =
        CircuitBreaker.of(
            "database",
            impatient()
                .slowCallDurationThreshold(Duration.ofSeconds(1))
                .slowCallRateThreshold(80)
                .build());
    Callable<String> stock = database.decorateCallable(page(warehouse, "stock"));
    Callable<String> logged =
        () -> {
          try {
            return stock.call();
          } catch (CallNotPermittedException rejected) {
            System.out.println(Warehouse.ACCESS_LOG); // It did reach D.
            throw rejected;
          }
        };
    return new Service(64).page("/stock", logged).page("/slow", page(warehouse, "slowDown"));
  }

  private static Callable<String> page(Warehouse warehouse, String name)
      throws NoSuchMethodException {
    Method method = Warehouse.class.getDeclaredMethod(name);
    method.setAccessible(true);
    return () -> (String) method.invoke(warehouse);
  }

  private Callable<String> guarded(String path) {
    return breaker.decorateCallable(get(path, 1500));
  }

  /** At the timeout the limiter cancels the client's own future, which aborts the request. */
  private Callable<String> get(String path, int timeoutMillis) {
    TimeLimiter limiter = TimeLimiter.of(Duration.ofMillis(timeoutMillis));
    HttpRequest request = HttpRequest.newBuilder(next.resolve(path)).build();
    return () -> {
      HttpResponse<String> response =
          limiter.executeFutureSupplier(
              () -> client.sendAsync(request, HttpResponse.BodyHandlers.ofString()));
      if (response.statusCode() != 200) {
        throw new BadStatus();
      }
      return response.body();
    };
  }

  private static CircuitBreakerConfig.Builder impatient() {
    return CircuitBreakerConfig.custom()
        .slidingWindowSize(10)
        .minimumNumberOfCalls(10)
        .failureRateThreshold(50)
        .waitDurationInOpenState(Duration.ofSeconds(2))
        .permittedNumberOfCallsInHalfOpenState(3)
        .ignoreExceptions(BulkheadFullException.class);
  }
}
