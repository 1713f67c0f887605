package legacy.hunt.services;

import org.jspecify.annotations.Nullable;

/** A service's argument. Equal questions have the same answer, whoever asks. */
public final class Question {
  final String text;

  Question(String text) {
    this.text = text;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Question && ((Question) other).text.equals(text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }
}
