package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Rejected;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The servers that one logical call has gone to, and what became of it at each alternate. The
 * request to an alternate shares this object with the request that it stands in for, on whichever
 * threads they run.
 */
final class Destinations {
  /** Holds the alternate that the current thread is handing to a client. */
  private static final ThreadLocal<Visit> STARTING = new ThreadLocal<>();

  /** Spares most applications a look at {@link #STARTING}. A thread that needs it has set it. */
  private static boolean isInUse;

  private final RequestLine first;
  private final List<Visit> visits = new CopyOnWriteArrayList<>();

  Destinations(RequestLine first) {
    this.first = first;
  }

  /** The call's destinations if this new request is the one to an alternate, and otherwise null. */
  static @Nullable Destinations joinedBy(HttpCall<?> call) {
    Visit visit = isInUse ? STARTING.get() : null;
    if (visit == null || !visit.line.target().equals(call.request.line.target())) {
      return null;
    }
    visit.call = call;
    return visit.destinations();
  }

  /** Whether the call has gone to this server, with a path that begins as the given one does. */
  boolean include(RequestLine base) {
    return isBelow(first, base) || visits.stream().anyMatch(visit -> isBelow(visit.line, base));
  }

  private static boolean isBelow(RequestLine line, RequestLine base) {
    return line.target().equals(base.target()) && line.path.startsWith(base.path);
  }

  /** The worst that has become of the call at an alternate, other than the asking request's own. */
  SendState worstBesides(HttpCall<?> asking) {
    SendState worst = SendState.NEVER_LEFT;
    for (Visit visit : visits) {
      worst = visit.call == asking ? worst : worst.orWorse(visit.state());
    }
    return worst;
  }

  /**
   * Returns how the last alternate has failed that the call may have reached, or null if it has
   * reached none. An alternate that the agent stopped has timed out.
   */
  @Nullable Throwable lastFailureBesides(HttpCall<?> asking) {
    Throwable last = null;
    for (Visit visit : visits) {
      if (visit.call != asking && visit.state() != SendState.NEVER_LEFT) {
        Throwable failure = visit.failure;
        boolean isOwn =
            Causes.include(failure, IOException.class)
                && !(failure instanceof CancellationException);
        last = isOwn ? failure : asking.timeout("resilience: the alternate did not answer", null);
      }
    }
    return last;
  }

  /** Notes the request to an alternate, which the current thread is about to start. */
  Visit begin(RequestLine line) {
    Visit visit = new Visit(line, STARTING.get());
    visits.add(visit);
    isInUse = true;
    STARTING.set(visit);
    return visit;
  }

  /** The request to one alternate. */
  final class Visit {
    private final RequestLine line;
    private final @Nullable Visit outer;
    private volatile @Nullable HttpCall<?> call;
    private volatile @Nullable Throwable failure;
    private volatile SendState state = SendState.MAY_BE_RUNNING;

    private Visit(RequestLine line, @Nullable Visit outer) {
      this.line = line;
      this.outer = outer;
    }

    private Destinations destinations() {
      return Destinations.this;
    }

    /** A request whose own fallbacks have begun knows its outcome before its caller does. */
    private SendState state() {
      HttpCall<?> sent = call;
      SendState known = sent == null ? null : sent.finalState;
      return known != null ? known : state;
    }

    /** The client has returned, with a response or with the future of one. */
    void started() {
      STARTING.set(outer);
    }

    void skipped() {
      state = SendState.NEVER_LEFT;
    }

    void answered(int status) {
      state = SendState.ofStatus(status);
      failure = new IOException("resilience: the alternate answered HTTP " + status);
    }

    void failed(Throwable thrown) {
      HttpCall<?> sent = call;
      Throwable cause = Causes.unwrap(thrown);
      failure = cause;
      if (Causes.include(cause, Rejected.class)
          || (sent != null && sent.request.neverLeft(cause))) {
        state = SendState.NEVER_LEFT;
      }
    }
  }
}
