package dev.resilience.it.bench;

import com.alibaba.csp.sentinel.Entry;
import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.RuleConstant;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRule;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRuleManager;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import com.netflix.hystrix.HystrixCommand;
import com.netflix.hystrix.HystrixCommandGroupKey;
import com.netflix.hystrix.HystrixCommandProperties;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.Timeout;
import dev.failsafe.function.CheckedSupplier;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.micrometer.tagged.TaggedBulkheadMetrics;
import io.github.resilience4j.micrometer.tagged.TaggedCircuitBreakerMetrics;
import io.github.resilience4j.micrometer.tagged.TaggedRetryMetrics;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.github.resilience4j.retry.RetryRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The same call through each peer, with the agent's default settings, decorated once. */
public class PeerCalls {
  @State(Scope.Benchmark)
  public static class Resilience4j {
    final Prices prices = new Prices();
    final CircuitBreakerRegistry breakers =
        CircuitBreakerRegistry.of(
            CircuitBreakerConfig.custom()
                .slidingWindowSize(20)
                .minimumNumberOfCalls(10)
                .waitDurationInOpenState(Duration.ofHours(1))
                .build());
    final BulkheadRegistry bulkheads = BulkheadRegistry.ofDefaults();
    final RetryRegistry retries =
        RetryRegistry.of(
            RetryConfig.custom()
                .waitDuration(Duration.ofMillis(1))
                .ignoreExceptions(CallNotPermittedException.class)
                .build());
    String product = "tea";
    final Supplier<String> call =
        Retry.decorateSupplier(
            retries.retry("prices"),
            CircuitBreaker.decorateSupplier(
                breakers.circuitBreaker("prices"),
                Bulkhead.decorateSupplier(
                    bulkheads.bulkhead("prices"), () -> prices.quote(product))));
  }

  @State(Scope.Benchmark)
  public static class Metered extends Resilience4j {
    final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    @Setup
    public void bind() {
      TaggedCircuitBreakerMetrics.ofCircuitBreakerRegistry(breakers).bindTo(meters);
      TaggedBulkheadMetrics.ofBulkheadRegistry(bulkheads).bindTo(meters);
      TaggedRetryMetrics.ofRetryRegistry(retries).bindTo(meters);
    }
  }

  @State(Scope.Benchmark)
  public static class Open extends Resilience4j {
    @Setup
    public void open() {
      prices.openBreaker(call, "CallNotPermittedException");
    }
  }

  @State(Scope.Benchmark)
  public static class WithTimeout {
    final Prices prices = new Prices();
    final FailsafeExecutor<String> executor =
        Failsafe.with(
            List.of(Timeout.<String>builder(Duration.ofSeconds(5)).withInterrupt().build()));
    final CheckedSupplier<String> call = () -> prices.quote("tea");
  }

  /** Sentinel has no retry. */
  @State(Scope.Benchmark)
  public static class Sentinel {
    final Prices prices = new Prices();

    @Setup
    public void load() {
      FlowRuleManager.loadRules(
          List.of(new FlowRule("prices").setGrade(RuleConstant.FLOW_GRADE_THREAD).setCount(25)));
      DegradeRuleManager.loadRules(
          List.of(
              new DegradeRule("prices")
                  .setGrade(RuleConstant.DEGRADE_GRADE_EXCEPTION_RATIO)
                  .setCount(0.5)
                  .setMinRequestAmount(10)
                  .setTimeWindow(30)));
    }
  }

  /** Nor has Hystrix. This is its cheapest form: a semaphore, and no timeout. */
  @State(Scope.Benchmark)
  public static class Hystrix {
    final Prices prices = new Prices();
    final HystrixCommand.Setter settings =
        HystrixCommand.Setter.withGroupKey(HystrixCommandGroupKey.Factory.asKey("prices"))
            .andCommandPropertiesDefaults(
                HystrixCommandProperties.Setter()
                    .withExecutionIsolationStrategy(
                        HystrixCommandProperties.ExecutionIsolationStrategy.SEMAPHORE)
                    .withExecutionIsolationSemaphoreMaxConcurrentRequests(25)
                    .withExecutionTimeoutEnabled(false)
                    .withRequestLogEnabled(false));
  }

  @Benchmark
  public String resilience4j(Resilience4j state) {
    return state.call.get();
  }

  @Benchmark
  public String metered(Metered state) {
    return state.call.get();
  }

  @Benchmark
  public Object rejected(Open state) {
    try {
      return state.call.get();
    } catch (CallNotPermittedException rejection) {
      return rejection;
    }
  }

  @Benchmark
  public String failsafe(WithTimeout state) {
    return state.executor.get(state.call);
  }

  @Benchmark
  public String sentinel(Sentinel state) throws BlockException {
    Entry entry = SphU.entry("prices");
    try {
      return state.prices.quote("tea");
    } finally {
      entry.exit();
    }
  }

  @Benchmark
  public String hystrix(Hystrix state) {
    return new HystrixCommand<String>(state.settings) {
      @Override
      protected String run() {
        return state.prices.quote("tea");
      }
    }.execute();
  }
}
