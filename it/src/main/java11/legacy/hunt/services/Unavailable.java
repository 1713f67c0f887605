package legacy.hunt.services;

import legacy.hunt.model.Answers;

/** The application's own exception, for a rule's {@code throw}, and its fallback method. */
public final class Unavailable extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Unavailable(String message) {
    super(message);
  }

  public static String answer(Question unanswered) {
    return Answers.UNAVAILABLE;
  }
}
