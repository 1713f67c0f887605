package dev.resilience.rules;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The {@code admin} section. */
public final class AdminSettings {
  public final String host;

  /** 0 asks for a free port. */
  public final int port;

  /** Patterns for the names that a request's Host header may give. */
  public final List<String> allowedHosts;

  public AdminSettings(String host, int port, List<String> allowedHosts) {
    this.host = host;
    this.port = port;
    this.allowedHosts = Collections.unmodifiableList(new ArrayList<>(allowedHosts));
  }
}
