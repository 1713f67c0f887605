package dev.resilience.agent.clients.jms;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.messaging.BrokerCall;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A connect or a send. The places where its thread waits inside the provider are woven too, and
 * they end that wait once the call is stopped.
 */
final class JmsCall extends BrokerCall implements RemoteCall {
  /** How long a stopped call may go on waiting before it notices. */
  static final long STEP_MILLIS = 20;

  /** The providers wrap these when the broker is unreachable or cannot store. */
  private static final List<String> OUTAGES =
      Arrays.asList(
          "java.io.IOException",
          "org.apache.activemq.ConnectionFailedException",
          "ActiveMQNotConnectedException",
          "ActiveMQConnectionTimedOutException",
          "ActiveMQDisconnectedException",
          "ActiveMQRemoteDisconnectException",
          "ActiveMQUnBlockedException",
          "ActiveMQShutdownException",
          "ActiveMQIOErrorException");

  /** These I/O errors are the fault of one message. */
  private static final List<String> BAD_MESSAGES =
      Arrays.asList(
          "java.io.ObjectStreamException",
          "java.io.UTFDataFormatException",
          "org.apache.activemq.MaxFrameSizeExceededException");

  private final JmsExceptions exceptions;
  private final Repeatable afterSending;

  /** What is safe where the thread is at this moment. */
  volatile StoppedBy safeStop;

  /** When a part of a large message last left. */
  volatile long movedAt = Long.MIN_VALUE;

  /** Whether the attempt has ended before the provider could write its message. */
  boolean wasNeverSent;

  /** Whether its present request is a connection's login. */
  boolean logsIn;

  private volatile boolean isStopped;

  /**
   * Describes a call.
   *
   * @param afterSending whether it may be repeated once the broker may have received it
   */
  JmsCall(
      ProviderCalls method,
      Route route,
      Admission admission,
      StoppedBy safeStop,
      Repeatable afterSending) {
    super(method.site, route, admission);
    this.exceptions = method.exceptions;
    this.safeStop = safeStop;
    this.afterSending = afterSending;
  }

  /** Returns the current thread's call if it has a deadline at which it will be stopped. */
  static @Nullable JmsCall timed() {
    CallStack stack = CallStack.current();
    JmsCall call = stack.deadline() == Environment.NEVER ? null : stack.enclosing(JmsCall.class);
    return call != null && call.mayBeStopped ? call : null;
  }

  /**
   * Waits until the condition holds or the application interrupts the thread, which the provider
   * then deals with. Returns false if the call was stopped first.
   */
  static boolean await(@Nullable JmsCall call, BooleanSupplier condition) {
    for (long pause = 100_000; call == null || !call.isStopped; pause *= 2) {
      if (condition.getAsBoolean() || Thread.currentThread().isInterrupted()) {
        return true;
      }
      pause = Math.min(pause, TimeUnit.MILLISECONDS.toNanos(STEP_MILLIS));
      LockSupport.parkNanos(pause);
    }
    return false;
  }

  boolean isStopped() {
    return isStopped;
  }

  @Override
  public @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    isStopped = false;
    wasNeverSent = false;
    return null;
  }

  /** The waits notice the mark by themselves, so the abort has nothing left to do. */
  @Override
  public @Nullable Abort abort() {
    isStopped = mayBeStopped;
    return mayBeStopped ? () -> {} : null;
  }

  @Override
  protected StoppedBy safeStop() {
    return safeStop;
  }

  @Override
  public long movedAt() {
    return movedAt;
  }

  @Override
  public Repeatable repeatable(CallView call) {
    if (!mayBeFailed || afterSending == Repeatable.NEVER) {
      return Repeatable.NEVER;
    }
    Throwable thrown = call.thrown();
    boolean isInjected = thrown != null && Injected.marks(thrown);
    return wasNeverSent || isInjected ? Repeatable.SAFE : afterSending;
  }

  @Override
  protected boolean isOutage(Throwable thrown) {
    return Causes.includeAny(thrown, OUTAGES) && !Causes.includeAny(thrown, BAD_MESSAGES);
  }

  @Override
  public Throwable rejection(String message) {
    return exceptions.around(IoFailures.rejection(message));
  }

  @Override
  protected Throwable timeoutException(String message, @Nullable Throwable cause) {
    return exceptions.around(IoFailures.timeout(message, cause));
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return exceptions.include(checked);
  }
}
