package dev.resilience.agent.clients.redis;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.protocols.redis.Fills;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import org.jspecify.annotations.Nullable;

/**
 * Tells {@link Fills} when Spring stores what a {@code @Cacheable} method has returned. The write
 * of a {@code @CachePut} takes the same way, and is an update.
 */
final class SpringCacheFills {
  private static final String ASPECT = "org.springframework.cache.interceptor.CacheAspectSupport";

  private SpringCacheFills() {}

  static Pointcut pointcut() {
    Adapter put = (request, arguments) -> enter(isOfCacheable(request));
    Adapter load = (cache, arguments) -> enter(true);
    Adapter application = (aspect, arguments) -> enter(false);
    return new NamedMethods("Spring's cache")
        // From Spring 6.1 the second method stores a future's result, on another thread.
        .add(ASPECT + "$CachePutRequest", site -> put, "apply", "performCachePut")
        // With sync = true the cache itself loads the value and stores it.
        .add(
            "org.springframework.data.redis.cache.RedisCache",
            site -> load,
            "get(Ljava/lang/Object;Ljava/util/concurrent/Callable;)")
        .add(ASPECT, site -> application, "invokeOperation");
  }

  private static boolean isOfCacheable(@Nullable Object request) {
    Object operation = Fields.follow(request, "context", "metadata", "operation");
    return operation != null && operation.getClass().getName().endsWith(".CacheableOperation");
  }

  private static ResilienceCall enter(boolean isFill) {
    boolean before = Fills.setFilling(isFill);
    return new OnExit(null, (result, thrown) -> Fills.setFilling(before));
  }
}
