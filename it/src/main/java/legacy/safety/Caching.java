package legacy.safety;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import legacy.safety.Dropping.Handle;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;

/** Methods whose results are dropped, and that have put those results somewhere first. */
@SuppressWarnings("ThreadLocalUsage")
public final class Caching {
  private final Cache<String, CompletableFuture<Handle>> cache = CacheBuilder.newBuilder().build();
  private final Supplier<Handle> memo = Suppliers.memoize(() -> new Handle("memo"));
  private final ThreadLocal<Handle> local = ThreadLocal.withInitial(() -> new Handle("local"));
  private final List<Handle> open = new ArrayList<>();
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
        open.add(new Handle(where));
        return open.get(0);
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
