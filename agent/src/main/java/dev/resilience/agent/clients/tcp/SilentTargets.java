package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.WeakIdentityMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows the guards whose last wait for a reply has timed out. A frozen server still accepts
 * connections, so a connect to such a target is no sign of health.
 */
final class SilentTargets {
  private static final WeakIdentityMap<GuardView, Boolean> SILENT = new WeakIdentityMap<>();

  private SilentTargets() {}

  static void begin(GuardView guard) {
    SILENT.putIfAbsent(guard, true);
  }

  static void end(GuardView guard) {
    if (!SILENT.isEmpty()) {
      SILENT.remove(guard);
    }
  }

  /** Returns a silent guard of the route. A shadow has no say if another rule enforces. */
  static @Nullable GuardView on(Route route) {
    if (route.guard != null) {
      return isSilent(route.guard) ? route.guard : null;
    }
    for (GuardView shadow : route.shadows) {
      if (isSilent(shadow)) {
        return shadow;
      }
    }
    return null;
  }

  /** Once a reload has taken the idle timeout away, no reply is noticed any more. */
  private static boolean isSilent(GuardView guard) {
    return guard.rule().idleTimeout != null && SILENT.get(guard) != null;
  }
}
