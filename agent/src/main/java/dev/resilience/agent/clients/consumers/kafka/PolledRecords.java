package dev.resilience.agent.clients.consumers.kafka;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.consumers.ConsumerPause;
import dev.resilience.agent.clients.consumers.MessageInHand;
import dev.resilience.agent.clients.consumers.PollingLoop;
import dev.resilience.agent.clients.consumers.SpringContainer;
import dev.resilience.agent.runtime.CallingThread;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.rules.Rule;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What one consumer has in hand between two polls. Its polling thread alone changes it, while
 * {@code wakeup} and async calls use the volatile fields from others.
 */
final class PolledRecords extends MessageInHand {
  final Rewinds rewinds = new Rewinds();

  /** The partitions that the running poll has paused, and will resume. */
  final Set<TopicPartition> pausedByAgent = new HashSet<>();

  private final WeakReference<Consumer<?, ?>> consumer;
  private final PollTimer timer;
  private volatile @Nullable Thread pollingThread;
  private volatile BooleanSupplier containerIsStopping = SpringContainer.stopSignal();

  /** Whether several threads have polled, of which the earlier ones have gone on to other work. */
  private volatile boolean changesThreads;

  /** An application that seeks with no batch in hand may keep its offsets outside Kafka. */
  private volatile boolean choosesOwnOffsets;

  /** Whether a stop, the poll interval or a hand-back rules out any wait before the next poll. */
  private volatile boolean hasEndedWait;

  private @Nullable Batch batch;

  PolledRecords(Environment environment, Consumer<?, ?> consumer) {
    super(new ConsumerPause(environment, "Kafka consumer"));
    this.consumer = new WeakReference<>(consumer);
    this.timer = new PollTimer(environment, this.consumer);
  }

  static @Nullable PolledRecords ofThread() {
    MessageInHand current = MessageInHand.current();
    return current instanceof PolledRecords ? (PolledRecords) current : null;
  }

  /** Has the iterator that is being made follow the records, if they are those in hand. */
  @Nullable ResilienceCall iterate(Object records) {
    Batch known = batch;
    return known != null && known.records == records
        ? new Returning(plain -> known.follow((Iterator<?>) plain, this))
        : null;
  }

  /** The thread stays a consumer after an empty poll, since it may hold records of earlier ones. */
  void pollBegan() {
    hasEndedWait = false; // If a wake-up is still pending, this poll throws for it.
    forgetHandBacks();
    batch = null;
    changesThreads = changesThreads || (pollingThread != null && !isOnPollingThread());
    pollingThread = Thread.currentThread();
    containerIsStopping = SpringContainer.stopSignal();
    timer.polled();
    if (!isHandlingAnotherMessage()) {
      PatientCaller.replace(this);
    }
  }

  private static boolean isHandlingAnotherMessage() {
    PolledRecords other = ofThread();
    if (other != null) {
      return other.batch != null && other.batch.begun > 0;
    }
    return MessageInHand.current() != null && !(MessageInHand.current() instanceof PollingLoop);
  }

  /** The records are null if the poll threw. */
  void pollEnded(@Nullable ConsumerRecords<?, ?> records) {
    pause.stopWaiting();
    timer.polled();
    if (records != null && !records.isEmpty()) {
      batch = new Batch(records);
      rewinds.forget(records.partitions());
    }
  }

  void wakeUp() {
    hasEndedWait = true;
  }

  void noteSeek() {
    Batch known = batch;
    if (known == null) {
      choosesOwnOffsets = true;
    } else {
      known.wasSought = true;
    }
  }

  /** A rebalance listener may pause partitions inside a poll, and they have to stay paused. */
  void pausedByApplication(@Nullable Collection<?> partitions) {
    if (partitions != null && isOnPollingThread()) {
      pausedByAgent.removeAll(partitions);
    }
  }

  private boolean isOnPollingThread() {
    return pollingThread == Thread.currentThread();
  }

  /** Waits between two records of a batch, and hands the rest back if the wait has to end. */
  void awaitNextRecord(Batch iterated) {
    if (!pause.mayBeNeeded()
        || iterated != batch
        || !isOnPollingThread()
        || CallStack.current().holdsAnything()) {
      return;
    }
    boolean resumed =
        pause.await(
            Environment.NEVER,
            () -> {
              extendDeadline();
              return mustEnd() || !transactionAllowsWait();
            });
    if (!resumed && mustEnd() && knowsProgress(iterated) && rewindTo(iterated.begun)) {
      iterated.hideUnseen();
    }
  }

  /** Only then does a hand-back neither repeat a handled record nor lose an unhandled one. */
  private boolean knowsProgress(Batch inHand) {
    return inHand.isInFirstLoop() && !choosesOwnOffsets;
  }

  private boolean mustEnd() {
    return !mayBeKept() || CallingThread.isToldToEnd();
  }

  @Override
  public boolean isStillHandled() {
    return (!changesThreads || isOnPollingThread()) && !timer.isLongOverdue() && !servesRequest();
  }

  @Override
  public boolean mayBeKept() {
    extendDeadline();
    if (containerIsStopping.getAsBoolean() || timer.isHalfGone()) {
      hasEndedWait = true;
    }
    return !hasEndedWait;
  }

  @Override
  public BeforeInterrupt finishesBeforeInterrupt() {
    return BeforeInterrupt.NOTHING;
  }

  @Override
  public void extendDeadline() {
    timer.restartIfPossible();
  }

  /**
   * A call that is not handed back is made, as it would be without the agent. That is the better
   * choice unless the dependency is down and the call's record is known.
   */
  @Override
  protected boolean returnToBroker(GuardView guard) {
    return batch != null
        && isOnPollingThread()
        && ((knowsProgress(batch) && !guard.isCircuitClosed()) || cannotBeMade(guard))
        && rewindTo(batch.recordsHandled());
  }

  /** A wait that neither a stop nor the poll interval has ended was broken off by an interrupt. */
  private boolean cannotBeMade(GuardView guard) {
    return guard.rule().mode == Rule.Mode.FORCED_OPEN
        || Thread.currentThread().isInterrupted()
        || !(hasEndedWait || CallingThread.isToldToEnd());
  }

  /** Names the partition and offset of the first record that is not yet handled. */
  @Override
  public @Nullable Object workId() {
    return batch != null && isOnPollingThread()
        ? batch.offsetsFrom(batch.recordsHandled()).entrySet().iterator().next().toString()
        : null;
  }

  /** After a seek of the application's, another could skip the record that it wants again. */
  private boolean rewindTo(int index) {
    Consumer<?, ?> known = consumer.get();
    if (batch == null
        || batch.wasSought
        || known == null
        || !rewinds.seek(known, batch.offsetsFrom(index))) {
      return false;
    }
    batch.wasSought = false; // The agent's own seek has just been noted.
    hasEndedWait = true;
    batch.endIterations();
    return true;
  }
}
