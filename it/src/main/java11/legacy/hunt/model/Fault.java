package legacy.hunt.model;

/** What goes wrong at a step. The network and the servers cause most, the application the rest. */
public enum Fault {
  NONE,

  /** The server resets its connections, and refuses new ones for a moment. */
  REFUSAL,
  /** The connection is reset before the request takes effect. */
  RESET,
  /** The request takes effect, and the connection is reset in place of the answer. */
  LOST_ANSWER,
  /** Nothing is answered for longer than the agent waits for a cancel. */
  SILENCE,
  /** The request takes effect at once, and its answer is slow. */
  SLOW_ANSWER,
  /** The request is held up, and then takes effect even if its sender has left. */
  LATE_ARRIVAL,

  STATUS_429,
  STATUS_500,
  STATUS_503,
  /** A gateway answers 504, and the request takes effect a moment later. */
  STATUS_504,
  CUT_BODY,
  STALLED_BODY,

  /** The step itself takes long: a query in its database, work in the application. */
  SLOW,
  EXCEPTION,
  STACK_OVERFLOW,
  OUT_OF_MEMORY,
  INTERRUPT,
  /** A method returns an object that says that it has failed. */
  FAILED_RESULT;

  /** How long a slow or late thing takes. Most generated timeouts are shorter. */
  public static final int DELAY_MILLIS = 250;

  public static final int SILENCE_MILLIS = 1400;

  public boolean breaksConnections() {
    return this == REFUSAL || this == RESET || this == LOST_ANSWER;
  }
}
