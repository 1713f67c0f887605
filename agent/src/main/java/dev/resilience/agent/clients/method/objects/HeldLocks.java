package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.Fields;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** Finds the current thread's locks, for which a method would wait for ever on another thread. */
public final class HeldLocks extends ObjectWalk {
  private boolean found;

  private HeldLocks() {}

  /** Whether the thread has locked the class, the receiver, an argument, or a field of those. */
  public static boolean areNear(
      Class<?> declaring, @Nullable Object receiver, @Nullable Object[] arguments) {
    HeldLocks search = new HeldLocks();
    search.reach(declaring);
    search.reach(receiver);
    for (Object argument : arguments) {
      search.reach(argument);
    }
    search.walk(1);
    return search.found;
  }

  /** Whether another thread waits for a monitor or a lock that the current thread owns. */
  @SuppressWarnings("deprecation") // Thread.getId has no successor in Java 8.
  public static boolean areAwaitedBy(Thread other) {
    Object blocker = LockSupport.getBlocker(other);
    if (blocker instanceof AbstractOwnableSynchronizer) {
      return Fields.read(blocker, "exclusiveOwnerThread") == Thread.currentThread();
    }
    if (other.getState() != Thread.State.BLOCKED) {
      return false;
    }
    try {
      ThreadInfo info =
          Privileged.get(() -> ManagementFactory.getThreadMXBean().getThreadInfo(other.getId()));
      return info != null && info.getLockOwnerId() == Thread.currentThread().getId();
    } catch (LinkageError noManagementModule) {
      return false;
    }
  }

  @Override
  boolean visit(@Nullable Object value) {
    found |= value != null && isHeld(value);
    return true;
  }

  private static boolean isHeld(Object lock) {
    if (lock instanceof ReentrantReadWriteLock) {
      ReentrantReadWriteLock both = (ReentrantReadWriteLock) lock;
      return both.isWriteLockedByCurrentThread() || both.getReadHoldCount() > 0;
    }
    return lock instanceof ReentrantLock
        ? ((ReentrantLock) lock).isHeldByCurrentThread()
        : Thread.holdsLock(lock);
  }

  @Override
  void open(Object object) {
    if (object instanceof Class) {
      reachStatics((Class<?>) object);
    } else if (!ClassFields.isJdk(object.getClass())) {
      reachFields(object, ClassFields.of(object.getClass()).references);
    }
  }

  @Override
  boolean isOver() {
    return found;
  }
}
