package dev.resilience.it.harness;

import org.junit.jupiter.api.Assumptions;

/** Something a test needs from the machine. */
public final class Needs {
  private Needs() {}

  /** Without it the test is skipped with the hint, or fails when CI=true. */
  public static void that(boolean present, String hint) {
    if (!present && Boolean.parseBoolean(System.getenv("CI"))) {
      throw new AssertionError(hint);
    }
    Assumptions.assumeTrue(present, hint);
  }
}
