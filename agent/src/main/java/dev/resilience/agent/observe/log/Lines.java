package dev.resilience.agent.observe.log;

import dev.resilience.agent.guard.stats.TransitionEvent;
import dev.resilience.agent.observe.json.Json;
import dev.resilience.agent.policy.breaker.Transition;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.LogSettings;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** An event as one line, whatever the names in it hold. */
public final class Lines {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Lines() {}

  static String format(Event event, LogSettings.Format format) {
    if (format == LogSettings.Format.TEXT) {
      return time(event.epochMillis)
          + " "
          + event.level
          + " [resilience] "
          + printable(event.toString());
    }
    return json(event).toString();
  }

  /** Spells a time as every line of the log begins. */
  public static String time(long epochMillis) {
    return TIME.format(Instant.ofEpochMilli(epochMillis));
  }

  public static Json json(Event event) {
    Json json =
        new Json()
            .add("time", time(event.epochMillis))
            .add("level", event.level.name())
            .add("logger", "[resilience]")
            .add("event", event.type)
            .add("rule", event.rule)
            .add("target", event.target);
    Transition transition = TransitionEvent.transitionOf(event);
    if (transition != null) {
      json.add("from", transition.from.name()).add("to", transition.to.name());
    }
    return json.add("message", event.message);
  }

  private static String printable(String text) {
    StringBuilder line = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      int type = Character.getType(c);
      if (type == Character.CONTROL
          || type == Character.FORMAT
          || type == Character.LINE_SEPARATOR
          || type == Character.PARAGRAPH_SEPARATOR) {
        line.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
      } else {
        line.append(c);
      }
    }
    return line.toString();
  }
}
