package dev.resilience.agent.clients.method.fallback;

import dev.resilience.agent.clients.method.objects.OneShot;
import dev.resilience.agent.clients.method.objects.Parts;
import org.jspecify.annotations.Nullable;

/**
 * A method's answer for {@code lastGood}. An object of the application's own class cannot be
 * copied, so its caller holds the same one, and may write into it what no other caller should see.
 */
final class KeptAnswer {
  private final @Nullable Object value;
  private final long fingerprint;

  /** Throws an unchecked exception if it is being changed, or its fields cannot be read. */
  KeptAnswer(@Nullable Object given) {
    value = Copies.of(given);
    fingerprint = ArgumentSnapshot.fingerprint(value);
  }

  /** Whether it is, or directly holds, a stream or something that its caller has to close. */
  static boolean isUsableOnce(@Nullable Object answer) {
    for (Object part : Parts.of(answer, 2)) {
      if (OneShot.is(part) || part instanceof AutoCloseable) {
        return true;
      }
    }
    return false;
  }

  boolean isAsGiven() {
    try {
      return ArgumentSnapshot.fingerprint(value) == fingerprint;
    } catch (RuntimeException beingChanged) {
      return false;
    }
  }

  @Nullable Object copy() {
    return Copies.of(value);
  }
}
