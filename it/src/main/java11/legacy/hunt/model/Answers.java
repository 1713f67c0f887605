package legacy.hunt.model;

/** The answers that the application, its servers and the judge agree on. */
public final class Answers {
  /** The answer of a step that has nothing to say. */
  public static final String DONE = "done";

  /** The answer of a fixed fallback. The application takes it to mean "outcome unknown". */
  public static final String UNAVAILABLE = "unavailable";

  /** Ends an HTTP answer that has the agent's fallback header. */
  public static final String FROM_FALLBACK = " (from a fallback)";

  private Answers() {}

  public static String item(int item, int user) {
    return "item " + item + " of user " + user;
  }

  /** The item that a call asks its service for. Several calls ask for each. */
  public static int itemOfCall(int step) {
    return step % 2;
  }

  /** Tells a server which execution of which step a request or a message comes from. */
  public static String origin(int step, int execution) {
    return "origin" + step + "-" + execution + "x";
  }

  public static boolean isFromFallback(String answer) {
    return answer.endsWith(UNAVAILABLE) || answer.endsWith(FROM_FALLBACK);
  }
}
