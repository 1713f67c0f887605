package dev.resilience.agent.protocols.transactions;

import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One JTA transaction, from the start of its first XA branch to the end of its last. The
 * transaction manager may end a branch on any thread, and through any connection.
 */
public final class GlobalTransaction {
  private static final int MOST_OPEN = HeapBudget.SMALL_CACHE.count(512, 10_000);
  private static final Map<Object, GlobalTransaction> OPEN = new ConcurrentHashMap<>();
  private static final ThreadLocal<OpenOnThread<GlobalTransaction>> ON_THREAD =
      ThreadLocal.withInitial(OpenOnThread::new);

  /** The transaction as the attempts know it. */
  public final Transaction reported =
      CallStack.current().beginTransaction(CallStack.current().hold());

  private final Object id;
  private final Set<Object> branches = ConcurrentHashMap.newKeySet();

  /** How many of its connections have had their work aborted by a stop. */
  private final AtomicInteger abortedParts = new AtomicInteger();

  private volatile boolean hasWork;
  private volatile boolean ended;

  private GlobalTransaction(Object id) {
    this.id = id;
  }

  /** Notes that the current thread has started or resumed a branch. */
  public static GlobalTransaction start(Object id, Object branch) {
    if (OPEN.size() >= MOST_OPEN) {
      OPEN.values().stream().findAny().ifPresent(GlobalTransaction::end);
    }
    GlobalTransaction global = OPEN.computeIfAbsent(id, GlobalTransaction::new);
    global.branches.add(branch);
    OpenOnThread<GlobalTransaction> open = ON_THREAD.get();
    open.remove(id);
    open.add(id, global);
    return global;
  }

  public static @Nullable GlobalTransaction withId(Object id) {
    return OPEN.get(id);
  }

  /** The unfinished transaction in which the current thread last started a branch. */
  public static @Nullable GlobalTransaction current() {
    if (OPEN.isEmpty()) {
      return null;
    }
    OpenOnThread<GlobalTransaction> open = ON_THREAD.get();
    GlobalTransaction latest = open.latest();
    while (latest != null && latest.ended) {
      open.remove(latest.id);
      latest = open.latest();
    }
    return latest;
  }

  /** Whether the current thread's transaction has done work, which the rest must not leave half. */
  public static boolean isUnderWayHere() {
    GlobalTransaction global = current();
    return global != null && global.hasWork;
  }

  public static void workStartsHere() {
    GlobalTransaction global = current();
    if (global != null) {
      global.hasWork = true;
    }
  }

  public void partAborted() {
    abortedParts.incrementAndGet();
  }

  public void partRestored() {
    abortedParts.decrementAndGet();
  }

  public boolean isAborted() {
    return abortedParts.get() > 0;
  }

  public void branchEnded(Object branch) {
    if (branches.remove(branch) && branches.isEmpty()) {
      end();
    }
  }

  private void end() {
    ended = true;
    OPEN.remove(id, this);
    reported.end();
  }

  public boolean hasEnded() {
    return ended;
  }
}
