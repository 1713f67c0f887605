package dev.resilience.agent.protocols.http.queue;

/**
 * Decides when a request that keeps getting an error such as 500 is set aside. An outage looks the
 * same at first, so the request is tried for a minute. If the next one is then delivered, the
 * target is known to answer bad requests in this way, and later ones get only a few tries. One
 * delivery loop at a time uses an instance.
 */
final class ServerErrors {
  private static final int PATIENT_TRIES = 10;
  private static final long PATIENT_NANOS = 60_000_000_000L;
  private static final int QUICK_TRIES = 3;

  private boolean blamesBadRequests;
  private boolean hasJustGivenUp;

  /** Whether a delivery has succeeded since the last sign of an outage. */
  private boolean isHealthy;

  void delivered() {
    blamesBadRequests |= hasJustGivenUp;
    hasJustGivenUp = false;
    isHealthy = true;
  }

  /** Notes a failure that no bad request explains, such as a 503. */
  void failedOtherwise() {
    hasJustGivenUp = false;
    isHealthy = false;
  }

  /**
   * Notes an error, and returns whether its request is to be set aside after so many in this time.
   */
  boolean givesUp(int errors, long nanos) {
    hasJustGivenUp =
        (blamesBadRequests && isHealthy && errors >= QUICK_TRIES)
            || (errors >= PATIENT_TRIES && nanos >= PATIENT_NANOS);
    isHealthy &= !hasJustGivenUp;
    return hasJustGivenUp;
  }
}
