package dev.resilience.agent.clients.jms;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Instead;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Ends the waits of a stopped call in ActiveMQ Classic. An interrupt would end the connection with
 * all its sessions. So a timed call waits here, in short steps, until the client's own wait would
 * be over at once.
 */
final class ClassicWaits {
  /**
   * Where the answer to a login will arrive that a stopped call has sent. The broker closes a
   * connection that logs in twice, so the next call waits for this answer.
   */
  private static final WeakIdentityMap<Object, BlockingQueue<?>> LOGINS = new WeakIdentityMap<>();

  private ClassicWaits() {}

  static InstanceAdapter adapterOf(Site site) {
    String type = site.className.substring(site.className.lastIndexOf('.') + 1);
    if (type.equals("ResponseCorrelator")) {
      return (correlator, arguments) -> resumeLogin(site, correlator, arguments);
    }
    return (owner, arguments) -> {
      JmsCall call = JmsCall.timed();
      if (call == null) {
        return null;
      }
      switch (type) {
        case "FutureResponse":
          return forAnswer(site, call, owner, arguments);
        case "MutexTransport":
          return forOtherWriters(call, owner, arguments[0]);
        case "WireFormatNegotiator":
          return forWireFormat(call, owner, arguments[0]);
        default:
          if (site.name().equals("willReconnect")) {
            return call.isStopped() ? Skipped.returning(false) : null;
          }
          return forReconnect(call, owner, arguments[0]);
      }
    };
  }

  /** Other commands keep the client and the broker in step, so none of them may be left out. */
  private static boolean mayBeLeftOut(@Nullable Object command) {
    return isLogin(command)
        || isA(command, ".SessionInfo")
        || isA(command, ".ProducerInfo")
        || Boolean.TRUE.equals(Fields.get(command, "isMessage"));
  }

  private static boolean isLogin(@Nullable Object command) {
    return isA(command, ".ConnectionInfo");
  }

  private static boolean isA(@Nullable Object command, String endOfName) {
    return command != null && command.getClass().getName().endsWith(endOfName);
  }

  private static Skipped unsent(JmsCall call) {
    call.wasNeverSent = true;
    return Skipped.throwing(new IOException("The command was not sent."));
  }

  /** The lock is reentrant, so the client takes it once more at no cost. */
  private static @Nullable ResilienceCall forOtherWriters(
      JmsCall call, Object mutex, @Nullable Object command) {
    ReentrantLock lock = (ReentrantLock) Fields.read(mutex, "writeLock");
    if (lock == null || !mayBeLeftOut(command)) {
      return null;
    }
    ResilienceCall unlocking = new OnExit(null, (result, thrown) -> lock.unlock());
    boolean interrupted = false;
    try {
      while (!call.isStopped()) {
        try {
          if (lock.tryLock(JmsCall.STEP_MILLIS, TimeUnit.MILLISECONDS)) {
            return unlocking;
          }
        } catch (InterruptedException ignoredByTheClientToo) {
          interrupted = true;
        }
      }
      return unsent(call);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The client waits under a monitor, which its other thread holds through each connect. */
  private static @Nullable ResilienceCall forReconnect(
      JmsCall call, Object failover, @Nullable Object command) {
    if (Fields.is(failover, "isConnected") || !mayBeLeftOut(command)) {
      return null;
    }
    boolean hasOwnTimeout =
        Boolean.TRUE.equals(Fields.get(command, "isMessage")) && millis(failover, "timeout") > 0;
    return JmsCall.await(
            call,
            () ->
                hasOwnTimeout
                    || Fields.is(failover, "isConnected")
                    || Fields.is(failover, "isDisposed")
                    || Fields.read(failover, "connectionFailure") != null)
        ? null
        : unsent(call);
  }

  private static @Nullable ResilienceCall forWireFormat(
      JmsCall call, Object negotiator, @Nullable Object command) {
    CountDownLatch negotiated = (CountDownLatch) Fields.read(negotiator, "readyCountDownLatch");
    if (negotiated == null || negotiated.getCount() == 0 || !isLogin(command)) {
      return null;
    }
    BooleanSupplier isOver = afterMillis(millis(negotiator, "negotiateTimeout"));
    JmsCall.await(call, () -> negotiated.getCount() == 0 || isOver.getAsBoolean());
    return negotiated.getCount() == 0 || Thread.currentThread().isInterrupted()
        ? null
        : Skipped.throwing(
            new IOException("Wire format negotiation timeout: peer did not send his wire format."));
  }

  /** Each request has a queue of its own, so a late answer reaches no other caller. */
  private static @Nullable ResilienceCall forAnswer(
      Site site, JmsCall call, Object future, @Nullable Object[] arguments) {
    BlockingQueue<?> slot = (BlockingQueue<?>) Fields.read(future, "responseSlot");
    int ownTimeout = arguments.length == 0 ? 0 : (Integer) Objects.requireNonNull(arguments[0]);
    if (slot == null || (arguments.length > 0 && ownTimeout <= 0)) {
      return null;
    }
    Object correlator = Fields.read(future, "transportFilter");
    return new Instead(() -> take(site, call, slot, ownTimeout, call.logsIn ? correlator : null));
  }

  private static @Nullable ResilienceCall resumeLogin(
      Site site, Object correlator, @Nullable Object[] arguments) {
    JmsCall call = JmsCall.timed();
    if (call != null) {
      call.logsIn = isLogin(arguments[0]);
    }
    BlockingQueue<?> slot = LOGINS.isEmpty() ? null : LOGINS.get(correlator);
    if (slot == null || !isLogin(arguments[0])) {
      return null;
    }
    LOGINS.remove(correlator);
    int ownTimeout = arguments.length == 1 ? 0 : (Integer) Objects.requireNonNull(arguments[1]);
    return new Instead(() -> take(site, call, slot, ownTimeout, correlator));
  }

  /** Like the client, this sets aside an interrupt that came before the wait. */
  private static Object take(
      Site site,
      @Nullable JmsCall call,
      BlockingQueue<?> slot,
      int ownTimeout,
      @Nullable Object correlatorOfLogin)
      throws IOException, ReflectiveOperationException {
    BooleanSupplier isOver = afterMillis(ownTimeout);
    boolean interrupted = Thread.interrupted();
    Object answer = null;
    try {
      while ((answer = slot.poll(JmsCall.STEP_MILLIS, TimeUnit.MILLISECONDS)) == null) {
        if ((call != null && call.isStopped()) || (ownTimeout > 0 && isOver.getAsBoolean())) {
          throw Class.forName(
                  "org.apache.activemq.transport.RequestTimedOutIOException",
                  true,
                  site.type().getClassLoader())
              .asSubclass(IOException.class)
              .getConstructor()
              .newInstance();
        }
      }
      return answer;
    } catch (InterruptedException e) {
      interrupted = true;
      throw IoFailures.withCause(new InterruptedIOException(e.getMessage()), e);
    } finally {
      if (answer == null && correlatorOfLogin != null) {
        LOGINS.putIfAbsent(correlatorOfLogin, slot);
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static long millis(Object owner, String field) {
    return ((Number) Objects.requireNonNull(Fields.read(owner, field))).longValue();
  }

  private static BooleanSupplier afterMillis(long millis) {
    long began = System.nanoTime();
    return () -> System.nanoTime() - began >= TimeUnit.MILLISECONDS.toNanos(millis);
  }
}
