package dev.resilience.rules.kind;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * The calls that a rule selects. A {@code method} selector that names a client's methods makes a
 * rule of that client's kind, which selects all of that kind's calls through those methods.
 */
public final class Selector {
  public final Kind<?> kind;

  /** These patterns are of the rule's own {@link #kind}. */
  public final List<CallPattern> patterns;

  /** The rule leaves these calls to later rules. They are in the syntax of the written selector. */
  public final List<CallPattern> except;

  private final Kind<?> writtenKind;
  private final List<CallPattern> written;

  /** Throws an IllegalArgumentException if the patterns cannot stand in one rule. */
  public <P extends CallPattern> Selector(Kind<P> writtenKind, List<P> written, List<P> except) {
    this.writtenKind = writtenKind;
    this.written = Collections.unmodifiableList(new ArrayList<>(written));
    this.except = Collections.unmodifiableList(new ArrayList<>(except));
    kind = writtenKind.kindOfRuleWith(written);
    patterns = isNarrowedToClient() ? Collections.singletonList(kind.parse("*")) : this.written;
  }

  /** Returns the patterns that are in this kind's syntax, which for most kinds are none. */
  public <P extends CallPattern> List<P> patterns(Kind<P> syntax) {
    return syntax == kind ? typed(patterns) : ifWrittenAs(syntax, written);
  }

  /** Returns the patterns of {@code except} if they are in this kind's syntax, or else none. */
  public <P extends CallPattern> List<P> except(Kind<P> syntax) {
    return ifWrittenAs(syntax, except);
  }

  /** Says whether one of the patterns matches a call, and none of {@code except} does. */
  public <P extends CallPattern> boolean matches(Kind<P> syntax, Predicate<P> matchesCall) {
    return any(patterns(syntax), matchesCall) && !any(except(syntax), matchesCall);
  }

  public boolean isNarrowedToClient() {
    return kind != writtenKind;
  }

  /** Returns the label of the only target that the rule has under {@code per: rule}. */
  public String labelOfAll() {
    return kind.isApplicationCode() && patterns.size() == 1
        ? patterns.get(0).toString()
        : "all targets";
  }

  private <P extends CallPattern> List<P> ifWrittenAs(Kind<P> syntax, List<CallPattern> list) {
    return syntax == writtenKind ? typed(list) : Collections.emptyList();
  }

  @SuppressWarnings("unchecked") // Each caller has checked which kind made the patterns.
  private static <P extends CallPattern> List<P> typed(List<CallPattern> patterns) {
    return (List<P>) patterns;
  }

  private static <P> boolean any(List<P> patterns, Predicate<P> test) {
    for (int i = 0; i < patterns.size(); i++) {
      if (test.test(patterns.get(i))) {
        return true;
      }
    }
    return false;
  }

  /** Returns the selector as it was written, as in {@code http [GET a.internal]}. */
  @Override
  public String toString() {
    return writtenKind + " " + written;
  }
}
