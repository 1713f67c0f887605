package dev.resilience.agent.clients.redis;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Unstoppable;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * How one thread uses Lettuce, whose sync, async and reactive commands all look alike where they
 * are written. The class is the agent's own, so that a thread keeps no application's loader alive.
 */
public final class LettuceCaller {
  private static final ThreadLocal<LettuceCaller> CURRENT =
      ThreadLocal.withInitial(LettuceCaller::new);

  /** What a thread does with a command that it has written. */
  public enum Style {
    /** It waits for the outcome, and sends nothing meanwhile. */
    WAITS,
    /** It goes on, and may never look at the outcome. */
    GOES_ON,
    /** It collects the outcomes of many commands later. */
    PIPELINES
  }

  private boolean isInSyncCall;

  /** Spring's blocking connection uses the async API, and then waits. */
  private boolean waitsForNext;

  private @Nullable WeakReference<Object> springPipeline;
  private long issued;
  private final AtomicLong lastWriteSent = new AtomicLong();

  private @Nullable Runnable undoOfSyncCall;

  private final ResilienceCall syncCallEnd = new OnExit(null, this::endSyncCall);

  private LettuceCaller() {}

  public static LettuceCaller current() {
    return CURRENT.get();
  }

  static Adapter adapter(Site site) {
    switch (site.name()) {
      case "doInvoke":
        return (InstanceAdapter)
            (connection, arguments) -> {
              current().waitsForNext = true;
              return null;
            };
      case "openPipeline":
        return (InstanceAdapter)
            (connection, arguments) -> {
              current().springPipeline = new WeakReference<>(connection);
              return null;
            };
      default:
        return (InstanceAdapter)
            (handler, arguments) -> {
              LettuceCaller caller = current();
              caller.isInSyncCall = true;
              return isBlockingPop(arguments[1], arguments[2])
                  ? new OnExit(Unstoppable.begin(site), caller::endSyncCall)
                  : caller.syncCallEnd;
            };
    }
  }

  /** Such a command goes on after an interrupt, and takes an element that then reaches nobody. */
  private static boolean isBlockingPop(@Nullable Object method, @Nullable Object arguments) {
    String name = method instanceof Method ? ((Method) method).getName() : "";
    if (name.equals("xreadgroup") && arguments instanceof Object[]) {
      return Fields.read(((Object[]) arguments)[1], "block") != null;
    }
    return name.startsWith("bl") || name.startsWith("br") || name.startsWith("bz");
  }

  /** Has the action run if a method's timeout ends the wait for the command being written. */
  public void ifSyncCallIsStopped(Runnable undo) {
    if (isInSyncCall) {
      undoOfSyncCall = undo;
    }
  }

  private void endSyncCall(@Nullable Object result, @Nullable Throwable thrown) {
    isInSyncCall = false;
    Runnable undo = undoOfSyncCall;
    if (undo != null) {
      undoOfSyncCall = null;
      if (thrown != null && CallStack.current().wasStopped()) {
        undo.run();
      }
    }
  }

  /** Is called once for each command that the thread writes. */
  public Style takeStyle() {
    boolean waits = isInSyncCall || waitsForNext;
    waitsForNext = false;
    if (springPipeline != null) {
      if (Boolean.TRUE.equals(Fields.read(springPipeline.get(), "isPipelined"))) {
        return Style.PIPELINES;
      }
      springPipeline = null;
    }
    return waits ? Style.WAITS : Style.GOES_ON;
  }

  /** Numbers the thread's commands in the order in which it issues them. */
  public long nextNumber() {
    return ++issued;
  }

  /** Notes that the write with this number goes to its connection. Any thread may call it. */
  public void sendsWrite(long number) {
    lastWriteSent.accumulateAndGet(number, Math::max);
  }

  /** Whether a later write has gone ahead of the command with this number. */
  public boolean hasOvertaken(long number) {
    return lastWriteSent.get() > number;
  }
}
