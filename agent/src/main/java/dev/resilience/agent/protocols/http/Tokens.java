package dev.resilience.agent.protocols.http;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Ends guarded or watched work that no woven method stands around. */
public final class Tokens {
  /** One read or write of a body. */
  public interface Transfer {
    void run() throws IOException;
  }

  private Tokens() {}

  /** Runs the transfer unless its token says to skip it, and then ends the token. */
  public static void around(@Nullable ResilienceCall token, Transfer transfer) throws IOException {
    try {
      if (token == null || !token.skip) {
        transfer.run();
      }
    } catch (IOException | RuntimeException | Error failure) {
      exit(token, failure);
      throw failure;
    }
    exit(token, null);
  }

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
