package dev.resilience.agent.fleet;

import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.source.ReadingLimit;
import dev.resilience.agent.source.SavedCopy;
import dev.resilience.rules.FleetSettings;
import dev.resilience.rules.LogSettings.Level;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * How many JVMs a fleet has, kept on disk for a JVM that starts while Redis is down. It is the most
 * that a run has seen, since the JVM that reads it may be one that had just left.
 */
final class SavedFleetSize {
  /** With nothing saved, a JVM neither takes the whole limit nor stops calling. */
  private static final int IF_UNKNOWN = 10;

  private final SavedCopy copy;
  private final Events events;
  private int mostSeen;

  SavedFleetSize(FleetSettings fleet, Events events) {
    this.copy =
        new SavedCopy("fleet-%s.txt", fleet.server() + fleet.redis.getPath() + " " + fleet.name);
    this.events = events;
  }

  int read() {
    byte[] saved = copy.read(ReadingLimit.now());
    String text = saved == null ? "" : new String(saved, StandardCharsets.US_ASCII).trim();
    return text.matches("[1-9]\\d{0,5}") ? Integer.parseInt(text) : IF_UNKNOWN;
  }

  void saw(int jvms) {
    if (jvms > mostSeen) {
      mostSeen = jvms;
      try {
        copy.write((jvms + "\n").getBytes(StandardCharsets.US_ASCII));
      } catch (IOException e) {
        events.emitOnce(
            Event.of(
                Level.INFO,
                "fleet",
                "cannot keep the fleet's size for a start while Redis is down; set RESILIENCE_CACHE to a private folder: "
                    + e.getClass().getSimpleName()));
      }
    }
  }
}
