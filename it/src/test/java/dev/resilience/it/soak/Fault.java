package dev.resilience.it.soak;

import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Reply;
import java.time.Duration;

/** What is wrong with a dependency. */
enum Fault {
  NONE,
  REFUSED,
  RESET,
  SLOW,
  SILENT,
  CUT_MID_BODY,
  STALLED_MID_BODY,
  UNAVAILABLE;

  Reply reply(String body) {
    return switch (this) {
      case NONE -> Reply.ok(body);
      case REFUSED, RESET -> Reply.reset();
      case SLOW -> Reply.ok(body).after(Duration.ofMillis(250));
      case SILENT -> Reply.hang();
      // Chunked, since HttpURLConnection takes a short body of a stated length for a whole one.
      case CUT_MID_BODY -> Reply.ok(body).chunked().cutMidBody();
      case STALLED_MID_BODY -> Reply.ok(body).stallMidBody(new Gate());
      case UNAVAILABLE -> Reply.status(503);
    };
  }
}
