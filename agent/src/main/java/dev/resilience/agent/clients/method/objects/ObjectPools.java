package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import org.jspecify.annotations.Nullable;

/**
 * The places where a pool of objects lends them and takes them back. It tests, resets and closes
 * them there, and would throw a good one away if such a call were rejected.
 */
public final class ObjectPools {
  private static final String[] PACKAGES = {
    "org.apache.commons.pool.impl.", "org.apache.commons.pool2.impl."
  };
  private static final String[] POOLS = {
    "GenericObjectPool",
    "GenericKeyedObjectPool",
    "SoftReferenceObjectPool",
    "StackObjectPool",
    "StackKeyedObjectPool"
  };
  private static final String[] METHODS = {
    "borrowObject",
    "returnObject",
    "invalidateObject",
    "addObject",
    "ensureMinIdle",
    "evict",
    "clear"
  };

  private ObjectPools() {}

  public static Pointcut pointcut() {
    NamedMethods methods = new NamedMethods("a pool's lending");
    Adapter.Factory adapter = site -> new Exempting();
    for (String inPackage : PACKAGES) {
      for (String pool : POOLS) {
        methods.add(inPackage + pool, adapter, METHODS);
      }
    }
    return methods;
  }

  private static final class Exempting implements Adapter {
    @Override
    public boolean wantsArguments() {
      return false;
    }

    @Override
    public ResilienceCall enter(@Nullable Object pool, @Nullable Object @Nullable [] arguments) {
      return CallStack.current().beginExemption();
    }
  }
}
