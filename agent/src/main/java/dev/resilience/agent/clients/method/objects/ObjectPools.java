package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Site;
import java.lang.ref.WeakReference;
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

  /** What a pool has last lent to the current thread inside a guarded method. */
  private static final ThreadLocal<@Nullable Loan> LATEST = new ThreadLocal<>();

  private ObjectPools() {}

  public static Pointcut pointcut() {
    NamedMethods methods = new NamedMethods("a pool's lending");
    Adapter.Factory adapter = Exempting::new;
    for (String inPackage : PACKAGES) {
      for (String pool : POOLS) {
        methods.add(inPackage + pool, adapter, METHODS);
      }
    }
    return methods;
  }

  /** The pool that has just lent this object to the current thread, or null. */
  static @Nullable Object lenderOf(Object object) {
    Loan loan = LATEST.get();
    return loan != null && loan.object.get() == object ? loan.pool.get() : null;
  }

  /** Its references are weak, since the thread may outlive the application. */
  private static final class Loan {
    final WeakReference<Object> pool;
    final WeakReference<Object> object;

    Loan(Object pool, Object object) {
      this.pool = new WeakReference<>(pool);
      this.object = new WeakReference<>(object);
    }
  }

  private static final class Exempting implements ReceiverAdapter {
    /** A keyed pool is left out, since it takes an object back only with its key. */
    private final boolean lends;

    Exempting(Site site) {
      lends = site.name().equals("borrowObject") && !site.className.contains("Keyed");
    }

    @Override
    public ResilienceCall on(Object pool) {
      CallStack stack = CallStack.current();
      if (stack.enclosing(ApplicationCode.class) == null) {
        return stack.beginExemption();
      }
      return new OnExit(
          stack.beginExemption(),
          (lent, thrown) -> LATEST.set(lends && lent != null ? new Loan(pool, lent) : null));
    }
  }
}
