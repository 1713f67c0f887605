package dev.resilience.agent.observe;

import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.observe.admin.AdminServer;
import dev.resilience.agent.observe.metrics.Meters;
import dev.resilience.agent.observe.otlp.OtlpPush;
import dev.resilience.agent.observe.view.Journal;
import dev.resilience.agent.runtime.Part;
import dev.resilience.rules.RulesFile;
import org.jspecify.annotations.Nullable;

/** Starts and stops the admin server and the OTLP push as the rules file says. */
public final class Observatory implements Part {
  private final Rulebook rulebook;
  private final Journal journal = new Journal();

  private @Nullable AdminServer admin;
  private @Nullable OtlpPush push;

  /** Guarded by this object's monitor. */
  private @Nullable Meters meters;

  public Observatory(Rulebook rulebook) {
    this.rulebook = rulebook;
    rulebook.environment.events.listen(journal);
  }

  @Override
  public void configure(RulesFile rules) {
    journal.rulesAccepted();
    if (rules.admin == null) {
      closeAdmin();
    } else if (admin == null) {
      admin = new AdminServer(rulebook, journal, this::meters, rules.admin);
      admin.start();
    } else {
      admin.configure(rules.admin);
    }
    if (rules.otlp == null) {
      closePush();
    } else if (push == null) {
      push = new OtlpPush(rulebook.environment, this::meters, rules.otlp);
      push.start();
    } else {
      push.configure(rules.otlp);
    }
  }

  /** Loads Micrometer, at the first scrape or push and on that thread. */
  private synchronized Meters meters() {
    if (meters == null) {
      meters = new Meters(rulebook, journal);
    }
    return meters;
  }

  @Override
  public void close() {
    closeAdmin();
    closePush();
  }

  private void closeAdmin() {
    if (admin != null) {
      admin.close();
      admin = null;
      forgetUnusedMeters();
    }
  }

  private void closePush() {
    if (push != null) {
      push.close();
      push = null;
      forgetUnusedMeters();
    }
  }

  private synchronized void forgetUnusedMeters() {
    if (admin == null && push == null) {
      meters = null;
    }
  }
}
