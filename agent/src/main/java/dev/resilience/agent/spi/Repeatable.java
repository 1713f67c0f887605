package dev.resilience.agent.spi;

import dev.resilience.rules.Rule;

/** Whether running a call once more can repeat an effect. */
public enum Repeatable {
  /** It cannot: the call was never sent, was undone, or changes nothing. */
  SAFE,
  /** Only the user knows, and says so with {@code idempotent: true}. */
  IF_DECLARED,
  /** The call cannot be run again, whatever the rule says. */
  NEVER;

  /** Returns {@link #SAFE} for a call that is known to be, and else {@link #IF_DECLARED}. */
  public static Repeatable safeIf(boolean isKnownToBeSafe) {
    return isKnownToBeSafe ? SAFE : IF_DECLARED;
  }

  public boolean allows(boolean declaredIdempotent) {
    return this == SAFE || (this == IF_DECLARED && declaredIdempotent);
  }

  /** Whether the call may be repeated, given what the rule's retry declares. */
  public boolean allowsUnder(Rule rule) {
    return allows(rule.retry != null && rule.retry.idempotent);
  }
}
