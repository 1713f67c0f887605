package dev.resilience.agent.protocols.http;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Ends guarded or watched work that no woven method stands around. */
public final class Tokens {
  private Tokens() {}

  /** Throws if the outcome is replaced, as by a timeout. */
  public static void exit(@Nullable ResilienceCall token, @Nullable Throwable thrown)
      throws IOException {
    if (token == null) {
      return;
    }
    try {
      token.exit(null, thrown, null);
    } catch (IOException | RuntimeException | Error replacement) {
      throw replacement;
    } catch (Throwable replacement) {
      throw new IOException(replacement);
    }
  }
}
