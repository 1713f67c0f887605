package dev.resilience.rules;

/** The {@code admin} section. */
public final class AdminSettings {
  public final String host;

  /** 0 asks for a free port. */
  public final int port;

  public AdminSettings(String host, int port) {
    this.host = host;
    this.port = port;
  }
}
