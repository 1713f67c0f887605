package dev.resilience.agent.spi;

import dev.resilience.agent.runtime.Environment;
import java.util.Collections;

/** Holds the rules in force. */
public abstract class RulebookView {
  public final Environment environment;
  private volatile ActiveRules current =
      new ActiveRules(Collections.emptyList(), Collections.emptyList());

  protected RulebookView(Environment environment) {
    this.environment = environment;
  }

  public final ActiveRules current() {
    return current;
  }

  protected final void putInForce(ActiveRules rules) {
    current = rules;
  }
}
