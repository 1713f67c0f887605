package dev.resilience.agent.weave;

/** Says which methods a client needs woven under some rules. It runs while classes load. */
public interface Pointcut {
  /** Pointcuts that select the same methods have one key, so a reload need not weave again. */
  String key();

  /**
   * Says what a class file must hold to be of interest. Returns false if any class may be. An
   * interface that matches becomes a clue by itself.
   */
  boolean giveClues(ClassFilter classFilter);

  /**
   * Asks a pointcut that had no clues whether it has any for one loader, given that loader's first
   * class. Returns false if any class of that loader may be of interest.
   */
  default boolean giveCluesBeside(ClassShape first, ClassFilter classFilter) {
    return false;
  }

  /** A quick test, made for many classes. For one of the JDK's, it may look at the name alone. */
  boolean mayMatch(ClassShape type);

  /** Whether it would wrap the lambdas of this loaded class, which the JVM has made for them. */
  default boolean wantsLambdas(ClassShape lambdaClass) {
    return false;
  }

  void select(ClassShape type, Selection selection);
}
