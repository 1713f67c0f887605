package dev.resilience.it.bench;

/** The rules that a user would start with. Further rules can be appended. */
final class Everyday {
  static final String RULES =
      """
      policies:
        remote: {circuitBreaker: true, bulkhead: true, retry: true, timeout: 1m}
      rules:
        - {name: web, http: "*", policy: remote}
        - {name: database, jdbc: "*", policy: remote}
      """;

  private Everyday() {}
}
