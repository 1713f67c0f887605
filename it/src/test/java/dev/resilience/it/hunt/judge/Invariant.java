package dev.resilience.it.hunt.judge;

import java.util.function.Function;
import java.util.stream.Stream;
import legacy.hunt.model.Damage;

/**
 * Something that holds for every run.
 *
 * @param section the section of docs/safety.md that promises it, or 0 for that page's general
 *     promise: callers are told the truth, and all works again once the faults have ended
 * @param mayComeTrue whether a breach may only mean that something is still under way
 * @param check gives a sentence for each breach
 */
public record Invariant(
    int section, String name, boolean mayComeTrue, Function<History, Stream<String>> check) {

  static Invariant always(int section, String name, Function<History, Stream<String>> check) {
    return new Invariant(section, name, false, check);
  }

  static Invariant inTheEnd(int section, String name, Function<History, Stream<String>> check) {
    return new Invariant(section, name, true, check);
  }

  /** The application has already waited for such damage to pass. */
  static Invariant without(Damage damage, int section, String name) {
    return always(section, name, history -> Stream.ofNullable(history.damage().get(damage)));
  }

  @Override
  public String toString() {
    return (section == 0 ? "general" : "rule " + section) + ": " + name;
  }
}
