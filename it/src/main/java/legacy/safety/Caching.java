package legacy.safety;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import legacy.safety.Dropping.Handle;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;
import reactor.core.publisher.Mono;

/** Methods whose results are dropped, and that have put those results somewhere first. */
@SuppressWarnings("ThreadLocalUsage")
public final class Caching {
  private final Cache<String, CompletableFuture<Handle>> cache = CacheBuilder.newBuilder().build();
  private final Supplier<Handle> memo = Suppliers.memoize(() -> new Handle("memo"));
  private final ThreadLocal<Handle> local = ThreadLocal.withInitial(() -> new Handle("local"));
  private final List<Handle> shared = new ArrayList<>();
  private final Queue<Handle> inTurn = new ConcurrentLinkedQueue<>();
  private final Map<Handle, Integer> weights = new ConcurrentHashMap<>();
  private final Set<Supplier<Handle>> nodes = Collections.synchronizedSet(new HashSet<>());
  private final OpenHandles open = new OpenHandles();
  private final PrunedHandles pruned = new PrunedHandles();
  private final List<Handle> fixed = Arrays.asList(new Handle("fixed"));
  private final Tracker tracker = new Tracker();
  private final CompletableFuture<Handle> later = new CompletableFuture<>();
  private final GenericObjectPool<Object> pool = new GenericObjectPool<>(new Factory());

  private Caching() {}

  private static final class Registry {
    static final Map<String, Handle> ALL = new ConcurrentHashMap<>();
  }

  private static final class NeverUsed {
    static final Handle HANDLE = new Handle("initialized" + Tally.add("initialized"));
  }

  /** Each of its handles leaves the list as it is closed. */
  private static final class OpenHandles {
    private final List<Handle> all = new ArrayList<>();

    Handle open(String key) {
      Handle handle =
          new Handle(key) {
            @Override
            public void close() {
              super.close();
              all.remove(this);
            }
          };
      all.add(handle);
      return handle;
    }
  }

  /** It looks for closed handles from time to time. */
  private static final class PrunedHandles {
    private final List<Handle> all = new ArrayList<>();

    Handle open(String key) {
      all.removeIf(Handle::isClosed);
      all.add(new Handle(key));
      return all.get(all.size() - 1);
    }
  }

  private static final class Tracker {
    final LendingPool pool = new LendingPool();
  }

  private static final class LendingPool {
    final Map<String, Handle> lent = new ConcurrentHashMap<>();
  }

  /** Returns how often the result has been closed, after a fallback has replaced it. */
  public static int closesOf(String where) throws Exception {
    Class.forName(NeverUsed.class.getName(), false, Caching.class.getClassLoader());
    if (new Caching().replaced(where) != null) {
      throw new AssertionError("the result was not replaced");
    }
    return Tally.of(where);
  }

  Handle replaced(String where) throws ExecutionException {
    switch (where) {
      case "guava":
        return cache.get(where, () -> CompletableFuture.completedFuture(new Handle(where))).join();
      case "registry":
        return Registry.ALL.computeIfAbsent(where, Handle::new);
      case "memo":
        return memo.get();
      case "local":
        return local.get();
      case "pool":
        return tracker.pool.lent.computeIfAbsent(where, Handle::new);
      case "fixed":
        return fixed.get(0);
      case "tracked":
        return open.open(where);
      case "pruned":
        return pruned.open(where);
      case "shared":
        shared.add(new Handle(where));
        return shared.get(0);
      case "queue":
        inTurn.add(new Handle(where));
        inTurn.add(inTurn.remove());
        return inTurn.element();
      case "keys":
        weights.put(new Handle(where), 1);
        return weights.keySet().iterator().next();
      case "nodes":
        nodes.add(Suppliers.ofInstance(new Handle(where)));
        return nodes.iterator().next().get();
      default:
        return NeverUsed.HANDLE;
    }
  }

  /**
   * Returns how often a result has been closed that came, after its timeout, to a cached future.
   */
  public static int closesOfDerived() {
    Caching caching = new Caching();
    caching.timedDerived().exceptionally(timeout -> null).join();
    caching.later.complete(new Handle("derived"));
    return Tally.of("derived");
  }

  CompletableFuture<Handle> timedDerived() {
    return later.thenApply(handle -> handle);
  }

  /** Returns how often a Mono's value has been closed, after a fallback has replaced it. */
  public static int closesOfValue(String how) {
    Mono<Handle> mono = replacedMono(how);
    (how.equals("hooked") ? mono.doOnDiscard(Handle.class, Handle::close) : mono).block();
    return Tally.of(how);
  }

  static Mono<Handle> replacedMono(String how) {
    Mono<Handle> fresh = Mono.fromCallable(() -> new Handle(how));
    return how.equals("cached") ? fresh.cache() : fresh;
  }

  /** Returns how many objects are still borrowed, after a timeout has dropped one. */
  public static int borrowedAfterTimeout() {
    Caching caching = new Caching();
    try {
      caching.timedBorrow();
      throw new AssertionError("the call did not time out");
    } catch (Exception timeout) {
      return caching.pool.getBorrowedCount() == 1 ? caching.pool.getNumActive() : -1;
    }
  }

  Object timedBorrow() throws Exception {
    Object borrowed = pool.borrowObject();
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException swallowed) {
      // It goes on to return what it has borrowed.
    }
    return borrowed;
  }

  private static final class Factory extends BasePooledObjectFactory<Object> {
    @Override
    public Object create() {
      return new Object();
    }

    @Override
    public PooledObject<Object> wrap(Object object) {
      return new DefaultPooledObject<>(object);
    }
  }
}
