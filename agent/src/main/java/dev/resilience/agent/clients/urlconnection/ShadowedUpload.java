package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.protocols.http.Tokens;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Measures, for shadow rules, the parts of a request that come before its response: connecting, and
 * writing a streamed body. The request is in flight during those, and an enforced timeout would
 * apply to them. This object's monitor guards it.
 */
final class ShadowedUpload {
  private final Environment environment;
  private final PauseTimer pause;
  private List<GuardView> shadows = Collections.emptyList();

  /** Each shadow's mark takes the duration. There are none while nothing is being measured. */
  private final List<LongConsumer> marks = new ArrayList<>(0);

  private boolean inPart;
  private boolean ended;
  private long startedAt;

  ShadowedUpload(Environment environment) {
    this.environment = environment;
    pause = new PauseTimer(environment, this, this::pausedTooLong);
  }

  /** Notes that a part of the request begins, under these shadow rules. */
  synchronized void beginPart(List<GuardView> guards) {
    if (marks.isEmpty()) {
      shadows = guards;
    }
    ended = false;
    resume();
  }

  private synchronized void resume() {
    inPart = true;
    if (marks.isEmpty() && !ended && !shadows.isEmpty()) {
      startedAt = environment.now();
      shadows.forEach(shadow -> marks.add(shadow.startUpload()));
    }
  }

  synchronized void endPart() {
    inPart = false;
    if (!marks.isEmpty()) {
      pause.begin();
    }
  }

  /**
   * Notes that the application has asked for the response, has failed to connect, or has
   * disconnected.
   */
  synchronized void end() {
    ended = true;
    record();
  }

  private void pausedTooLong() {
    if (!inPart) {
      record();
    }
  }

  private void record() {
    marks.forEach(mark -> mark.accept((inPart ? environment.now() : pause.beganAt) - startedAt));
    marks.clear();
  }

  /** Returns the same write, measured as a part. */
  synchronized Tokens.Transfer measuring(Tokens.Transfer write) {
    if (shadows.isEmpty()) {
      return write;
    }
    return () -> {
      resume();
      try {
        write.run();
      } finally {
        endPart();
      }
    };
  }
}
