package dev.resilience.agent.runtime;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Closes sockets and streams that are of no more use. */
public final class Closing {
  private Closing() {}

  /** Does nothing to an object that cannot be closed. */
  public static void closeQuietly(@Nullable Object socketOrStream) {
    try {
      if (socketOrStream instanceof Closeable) {
        ((Closeable) socketOrStream).close();
      }
    } catch (IOException alreadyBroken) {
      // Nothing more can be done with it.
    }
  }
}
