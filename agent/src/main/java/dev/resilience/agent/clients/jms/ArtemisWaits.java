package dev.resilience.agent.clients.jms;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Instead;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Stoppable.StoppedBy;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Ends the waits of a stopped call in ActiveMQ Artemis. An interrupt is safe in the waits for
 * credits and for an answer, so a send allows one only there.
 */
final class ArtemisWaits {
  /**
   * The channels that still owe a stopped call its answer, with the time of the stop. A channel
   * gives an error to whoever waits at that moment, and in older versions any answer.
   */
  private static final WeakIdentityMap<Object, Long> OWED_ANSWERS = new WeakIdentityMap<>();

  private ArtemisWaits() {}

  static InstanceAdapter adapterOf(Site site) {
    Environment environment = site.rulebook.environment;
    switch (site.name()) {
      case "authorize":
        return (connection, arguments) -> closingIfStopped(connection, environment);
      case "doSend":
      case "internalCreateProducer":
        return (producerOrSession, arguments) -> forFailover(producerOrSession);
      case "actualAcquire":
        return (credits, arguments) -> forCredits(environment);
      default:
        return (channel, arguments) ->
            isCloseAfterStop(channel, arguments[0])
                ? new Instead(() -> sendWithoutWaiting(site, channel, arguments[0]))
                : forAnswer(channel);
    }
  }

  /** The factory closes the connection only after a JMSException. */
  private static @Nullable ResilienceCall closingIfStopped(
      Object connection, Environment environment) {
    JmsCall call = JmsCall.timed();
    return call == null
        ? null
        : new OnExit(
            null,
            (result, thrown) -> {
              if (thrown instanceof RuntimeException && call.isStopped()) {
                environment.onWorker(() -> Fields.get(connection, "close"));
              }
            });
  }

  /** An interrupt in the client's own wait could lose a request for credits. */
  private static @Nullable ResilienceCall forFailover(Object owner) {
    JmsCall call = JmsCall.timed();
    Object channel = call == null ? null : Fields.follow(owner, "sessionContext", "sessionChannel");
    return call == null || channel == null || JmsCall.await(call, () -> !isFailingOver(channel))
        ? null
        : unsent(call);
  }

  private static boolean isFailingOver(Object channel) {
    return Boolean.TRUE.equals(Fields.read(channel, "failingOver")) && !isClosed(channel);
  }

  private static boolean isClosed(Object channel) {
    return Boolean.TRUE.equals(Fields.read(channel, "closed"));
  }

  /** The guard puts the timeout in the place of this exception. */
  private static Skipped unsent(JmsCall call) {
    call.wasNeverSent = true;
    return Skipped.throwing(new IllegalStateException("The message was not sent."));
  }

  /** Each part of a large message asks for credits, which shows that the message is moving. */
  private static @Nullable ResilienceCall forCredits(Environment environment) {
    JmsCall call = JmsCall.timed();
    if (call == null) {
      return null;
    }
    return interruptible(
        call,
        (result, thrown) -> {
          if (thrown == null && !call.isStopped()) {
            call.movedAt = environment.now();
          }
        });
  }

  /** The finally block after a timeout would otherwise wait for the same broker that hung. */
  private static boolean isCloseAfterStop(Object channel, @Nullable Object packet) {
    return !OWED_ANSWERS.isEmpty()
        && OWED_ANSWERS.get(channel) != null
        && Fields.read(channel, "response") == null
        && packet != null
        && packet.getClass().getName().endsWith(".SessionCloseMessage");
  }

  private static @Nullable Object sendWithoutWaiting(
      Site site, Object channel, @Nullable Object packet) throws ReflectiveOperationException {
    if (!isFailingOver(channel)) {
      site.type().getMethod("send", site.methodType().parameterType(0)).invoke(channel, packet);
    }
    return null;
  }

  private static @Nullable ResilienceCall forAnswer(Object channel) {
    JmsCall call = JmsCall.timed();
    if (!OWED_ANSWERS.isEmpty() && !awaitOwedAnswer(channel, call) && call != null) {
      return Skipped.throwing(new IllegalStateException("The channel is waiting for an answer."));
    }
    if (call == null) {
      return null;
    }
    return interruptible(
        call,
        (result, thrown) -> {
          if (call.isStopped() && wasWaitingForAnswer(thrown)) {
            OWED_ANSWERS.putIfAbsent(channel, System.nanoTime());
          }
        });
  }

  private static boolean wasWaitingForAnswer(@Nullable Throwable thrown) {
    return thrown != null
        && thrown.getCause() instanceof InterruptedException
        && Arrays.stream(thrown.getStackTrace())
            .noneMatch(frame -> frame.getMethodName().equals("waitForFailOver"));
  }

  /**
   * Waits for as long as the stopped call would have waited without the agent. Returns false if the
   * present call was stopped meanwhile.
   */
  private static boolean awaitOwedAnswer(Object channel, @Nullable JmsCall call) {
    Long since = OWED_ANSWERS.get(channel);
    if (since == null) {
      return true;
    }
    Object millis = Fields.get(Fields.read(channel, "connection"), "getBlockingCallTimeout");
    long patience = millis instanceof Long ? TimeUnit.MILLISECONDS.toNanos((Long) millis) : 0;
    boolean mayGoOn =
        JmsCall.await(
            call,
            () ->
                Fields.read(channel, "response") != null
                    || isClosed(channel)
                    || System.nanoTime() - since >= patience);
    if (mayGoOn) {
      OWED_ANSWERS.remove(channel);
    }
    return mayGoOn;
  }

  private static ResilienceCall interruptible(JmsCall call, OnExit.Note afterwards) {
    StoppedBy outside = call.safeStop;
    ResilienceCall token =
        new OnExit(
            null,
            (result, thrown) -> {
              call.safeStop = outside;
              afterwards.take(result, thrown);
            });
    call.safeStop = StoppedBy.INTERRUPT;
    return token;
  }
}
