package dev.resilience.agent.weave;

/** Says which methods a client needs woven under some rules. It runs while classes load. */
public interface Pointcut {
  /** Equal for pointcuts that select the same methods, so that a reload need not weave again. */
  String key();

  /** A quick test, made for every class. For one of the JDK's, it may look at the name alone. */
  boolean mayMatch(ClassShape type);

  void select(ClassShape type, Selection selection);
}
