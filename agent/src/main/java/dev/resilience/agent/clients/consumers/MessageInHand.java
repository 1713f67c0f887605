package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.runtime.CallingThread;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.PatientCaller;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The message, or the batch, that a consumer's thread is handling. That thread's calls wait where
 * others would be rejected. Each broker's adapter says how long its message may be kept.
 */
public abstract class MessageInHand extends PatientCaller {
  private static final Pattern SERVER =
      Pattern.compile(
          "^(javax\\.servlet|jakarta\\.servlet|org\\.apache\\.catalina\\.connector"
              + "|org\\.eclipse\\.jetty\\.server\\.HttpChannel|io\\.undertow\\.server"
              + "|sun\\.net\\.httpserver|io\\.grpc\\.internal\\.ServerImpl)");

  /** The consumer's wait before its next message. */
  public final ConsumerPause pause;

  /** When half the timeout of the broker's or the container's transaction has passed. */
  private volatile long transactionDeadline = Environment.NEVER;

  /** The guards during whose waits the message was handed back. */
  private volatile List<GuardView> handedBackAt = Collections.emptyList();

  protected MessageInHand(ConsumerPause pause) {
    this.pause = pause;
  }

  public static @Nullable MessageInHand current() {
    PatientCaller caller = PatientCaller.current();
    return caller instanceof MessageInHand ? (MessageInHand) caller : null;
  }

  /** Has the current thread handle this message until the woven method ends. */
  public final ResilienceCall handleUntilExit() {
    PatientCaller previous = PatientCaller.replace(this);
    return new OnExit(null, (result, thrown) -> PatientCaller.replace(previous));
  }

  /**
   * Is called before a listener gets a message that has waited with its consumer. If an interrupt
   * has ended that wait, the message's calls would all fail for it.
   */
  public final void waitEnded() {
    if (pause.mayBeNeeded()) {
      postponeInterrupt(pause.environment);
    }
  }

  @Override
  public BeforeInterrupt finishesBeforeInterrupt() {
    return BeforeInterrupt.THE_WORK;
  }

  /** Tells of a transaction around the message that times out after this long. */
  public final void transactionBegan(long timeoutNanos) {
    transactionDeadline = pause.environment.now() + timeoutNanos / 2;
  }

  public final void transactionEnded() {
    transactionDeadline = Environment.NEVER;
  }

  @Override
  public final boolean transactionAllowsWait() {
    return pause.environment.now() < transactionDeadline;
  }

  @Override
  public final String nameOn(Thread thread) {
    return pause.nameOn(thread);
  }

  @Override
  public final void met(Trouble trouble, GuardView guard) {
    pause.met(trouble, guard);
  }

  @Override
  public final boolean handBack(GuardView guard) {
    if (!returnToBroker(guard)) {
      return false;
    }
    List<GuardView> guards = new ArrayList<>(handedBackAt);
    guards.add(guard);
    handedBackAt = guards;
    return true;
  }

  /** Returns whether the broker is now sure to deliver the message again. */
  protected boolean returnToBroker(GuardView guard) {
    return false;
  }

  @Override
  public final boolean wasHandedBackAt(GuardView guard) {
    return handedBackAt.contains(guard);
  }

  /** Is called by a subclass whose one instance stands for one batch after another. */
  protected final void forgetHandBacks() {
    handedBackAt = Collections.emptyList();
  }

  /** Whether the thread is answering an HTTP or gRPC request. */
  protected static boolean servesRequest() {
    return CallingThread.isInside(SERVER);
  }
}
