package dev.resilience.agent.protocols.messaging;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The progress of one producer or channel. A send that waits behind earlier ones, which the broker
 * keeps acknowledging, does not hang.
 */
public final class Acknowledgements {
  private final AtomicLong sends = new AtomicLong();

  /** The client's I/O thread writes both fields. A reader that sees a mixed pair is not harmed. */
  private volatile long latestSend;

  private volatile long latestAt = Long.MIN_VALUE;

  long numberOfNextSend() {
    return sends.incrementAndGet();
  }

  void arrived(long send, long now) {
    latestSend = send;
    latestAt = now;
  }

  /** Notes an acknowledgement that belongs to no send that a guard follows. */
  public void arrived(long now) {
    latestAt = now;
  }

  /** Returns when the latest acknowledgement arrived, or {@link Long#MIN_VALUE} if none has. */
  public long latestAt() {
    return latestAt;
  }

  /** Returns {@link #latestAt}, but {@link Long#MIN_VALUE} once a later send was acknowledged. */
  long latestAheadOf(long send) {
    return latestSend < send ? latestAt : Long.MIN_VALUE;
  }
}
