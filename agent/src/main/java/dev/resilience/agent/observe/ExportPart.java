package dev.resilience.agent.observe;

import dev.resilience.agent.observe.admin.AdminServer;
import dev.resilience.agent.observe.metrics.Meters;
import dev.resilience.agent.observe.otlp.OtlpPush;
import dev.resilience.agent.observe.view.Overview;
import dev.resilience.agent.runtime.Part;
import dev.resilience.rules.AdminSettings;
import dev.resilience.rules.OtlpSettings;
import dev.resilience.rules.RulesFile;
import org.jspecify.annotations.Nullable;

/** Starts and stops the admin server and the OTLP push as the rules file says. */
public final class ExportPart implements Part {
  private final Overview overview;

  private @Nullable AdminServer admin;
  private @Nullable OtlpPush push;

  /** Guarded by this object's monitor. */
  private @Nullable Meters meters;

  public ExportPart(Overview overview) {
    this.overview = overview;
  }

  @Override
  public void configure(RulesFile rules) {
    follow(rules.admin, rules.otlp);
  }

  @Override
  public void close() {
    follow(null, null);
  }

  private void follow(@Nullable AdminSettings served, @Nullable OtlpSettings pushed) {
    if (admin == null && served != null) {
      admin = new AdminServer(overview, this::meters, served);
      admin.start();
    } else if (admin != null && served != null) {
      admin.configure(served);
    } else if (admin != null) {
      admin.close();
      admin = null;
    }
    if (push == null && pushed != null) {
      push = new OtlpPush(overview.rulebook.environment, this::meters, pushed);
      push.start();
    } else if (push != null && pushed != null) {
      push.configure(pushed);
    } else if (push != null) {
      push.close();
      push = null;
    }
    if (admin == null && push == null) {
      forgetMeters();
    }
  }

  /** Loads Micrometer, at the first scrape or push and on that thread. */
  private synchronized Meters meters() {
    if (meters == null) {
      meters = new Meters(overview);
    }
    return meters;
  }

  private synchronized void forgetMeters() {
    meters = null;
  }
}
