package dev.resilience.agent.weave;

/** Takes one pointcut's clues. The pointcut is asked about the classes that hold one of them. */
public final class ClassFilter {
  private final Clues clues;
  private final int mark;

  ClassFilter(Clues clues, int mark) {
    this.clues = clues;
    this.mark = mark;
  }

  /** Lets through a class whose name ends like this one, as that of a shaded copy does. */
  public void addClass(String className) {
    clues.addClass(className);
  }

  /**
   * Lets through a class outside the JDK that has this constant: a class's name, a member's, or a
   * descriptor.
   */
  public void addConstant(String text) {
    clues.constants.add(text, mark);
  }

  /** Has the JDK's own classes searched for constants too. */
  public void includeJdk() {
    clues.includeJdk();
  }
}
