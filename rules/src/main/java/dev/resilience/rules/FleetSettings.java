package dev.resilience.rules;

import java.net.URI;

/** The top-level {@code fleet} section. */
public final class FleetSettings {
  /** The URL may hold a password. */
  public final URI redis;

  public final String name;

  public FleetSettings(URI redis, String name) {
    this.redis = redis;
    this.name = name;
  }

  /** Returns the host and port, with no password, for the log. */
  public String server() {
    return Authority.of(redis).toString();
  }
}
