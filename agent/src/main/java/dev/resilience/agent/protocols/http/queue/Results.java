package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.protocols.http.Repeats;
import dev.resilience.rules.LogSettings.Level;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * Decides what follows each delivery to one target: whether its request is done with, tried again
 * or set aside. One delivery loop owns an instance.
 */
final class Results {
  private final Pace pace;
  private final Connections connections;
  private final ServerErrors serverErrors;

  /** Once a failing target has made one request uncertain, the next is not risked on it. */
  private boolean hadUncertainResult;

  private boolean probeAnswered;
  private boolean hasLoggedOutage;

  Results(Pace pace, Connections connections, ServerErrors serverErrors) {
    this.pace = pace;
    this.connections = connections;
    this.serverErrors = serverErrors;
  }

  /** Whether the target has to answer a probe before it gets a request that cannot be repeated. */
  boolean needsProbe() {
    return hadUncertainResult && !probeAnswered;
  }

  /**
   * Returns the request's entry if it is still in the queue.
   *
   * @param inFlight how many deliveries were in flight when this one ended, itself included
   */
  @Nullable Entry settle(Delivery delivery, int inFlight) throws IOException {
    if (delivery.diskFailure instanceof NoSuchFileException) {
      return null; // Somebody has deleted the request.
    }
    if (delivery.result == null) {
      throw delivery.diskFailure != null
          ? delivery.diskFailure
          : new NotQueuedException(
              "an error in the JVM, such as a full heap, broke a delivery off");
    }
    if (delivery.meetsOutage() || isStillAtWork(delivery)) {
      serverErrors.failedOtherwise();
    }
    switch (delivery.result) {
      case DELIVERED:
        hadUncertainResult = false;
        serverErrors.delivered();
        answered(delivery, inFlight);
        return null;
      case REFUSED:
        return isStillAtWork(delivery) ? failed(delivery, inFlight) : refused(delivery, inFlight);
      case PROBE_ANSWERED:
        probeAnswered = true;
        return delivery.entry;
      case NOT_ACTED_ON:
        return again(delivery);
      case FAILED:
        return failed(delivery, inFlight);
      case UNKNOWN:
        return unknown(delivery);
    }
    throw new AssertionError();
  }

  /** A server answers 409 to an Idempotency-Key whose first request it is still working on. */
  private static boolean isStillAtWork(Delivery delivery) {
    return delivery.status == 409
        && delivery.place.mayBeRunning
        && delivery.request.headers.containsKey("Idempotency-Key");
  }

  private @Nullable Entry failed(Delivery delivery, int inFlight) throws IOException {
    if (!delivery.request.safeToRepeat && !Repeats.isIdempotent(delivery.request.method)) {
      if (delivery.status == 503) {
        pace.overloaded(inFlight);
      }
      return uncertain(delivery);
    }
    DeliveryOrder.Place place = delivery.place;
    if (Delivery.isDown(delivery.status)) {
      return again(delivery);
    }
    if (place.serverErrors++ == 0) {
      place.firstServerErrorAt = delivery.beganAt;
    }
    return serverErrors.givesUp(place.serverErrors, delivery.beganAt - place.firstServerErrorAt)
        ? refused(delivery, inFlight)
        : again(delivery);
  }

  private @Nullable Entry unknown(Delivery delivery) throws IOException {
    if (!delivery.owner.toleratesLateArrival(delivery.request)) {
      if (delivery.brokeOnReuse) {
        connections.distrust();
      }
      return uncertain(delivery);
    }
    delivery.place.mayBeRunning = true;
    if (!delivery.brokeOnReuse) {
      return again(delivery);
    }
    connections.close(); // The next try gets a new connection, and needs no wait.
    return delivery.entry;
  }

  private void answered(Delivery delivery, int inFlight) {
    hasLoggedOutage = false;
    pace.answered(
        delivery.tookNanos,
        delivery.place.delayNanos,
        inFlight,
        delivery.timeoutNanos,
        System.nanoTime());
  }

  private @Nullable Entry refused(Delivery delivery, int inFlight) throws IOException {
    answered(delivery, inFlight);
    String why = "the target answered " + delivery.cause;
    delivery.owner.setAside(delivery.entry, Entry.State.REFUSED, why);
    return null;
  }

  private Entry again(Delivery delivery) throws IOException {
    backOff(delivery, false);
    delivery.place.delayNanos += delivery.tookNanos;
    delivery.moveTo(Entry.State.WAITING);
    return delivery.entry;
  }

  private @Nullable Entry uncertain(Delivery delivery) throws IOException {
    backOff(delivery, true);
    hadUncertainResult = true;
    String why = "it may have arrived (" + delivery.cause + "), and is not safe to repeat";
    delivery.owner.setAside(delivery.entry, Entry.State.UNCERTAIN, why);
    return null;
  }

  private void backOff(Delivery delivery, boolean costly) {
    probeAnswered = false;
    pace.failed(delivery.beganAt, costly, delivery.retryAfterNanos, System.nanoTime());
    if (pace.isFailing() && !hasLoggedOutage) {
      hasLoggedOutage = true;
      delivery.owner.log(
          Level.WARN,
          "cannot deliver to "
              + delivery.request.target()
              + " yet, and keeps trying: "
              + delivery.cause);
    }
  }
}
