package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.LongConsumer;

/**
 * Measures, for shadow rules, the parts of a request that come before its response: connecting, and
 * writing a streamed body. The request is in flight during those, and an enforced timeout would
 * apply to them. This object's monitor guards it.
 */
final class ShadowedUpload {
  /** An application that pauses for this long may have dropped the connection. */
  private static final long LAPSE_NANOS = 1_000_000_000;

  private static final LongConsumer[] NO_MARKS = {};

  private final Environment environment;
  private List<GuardView> shadows = Collections.emptyList();

  /** For each shadow, what takes the duration; empty while nothing is being measured. */
  private LongConsumer[] marks = NO_MARKS;

  private boolean inPart;
  private boolean ended;
  private long startedAt;
  private long pausedAt;
  private boolean watched;

  ShadowedUpload(Environment environment) {
    this.environment = environment;
  }

  /** A part of the request begins, under these shadow rules. */
  synchronized void beginPart(List<GuardView> guards) {
    if (marks.length == 0) {
      shadows = guards;
    }
    ended = false;
    resume();
  }

  private synchronized void resume() {
    inPart = true;
    if (marks.length == 0 && !ended && !shadows.isEmpty()) {
      startedAt = environment.now();
      marks = new LongConsumer[shadows.size()];
      for (int i = 0; i < marks.length; i++) {
        marks[i] = shadows.get(i).startUpload();
      }
    }
  }

  synchronized void endPart() {
    inPart = false;
    if (marks.length > 0) {
      pausedAt = environment.now();
      if (!watched) {
        watch(LAPSE_NANOS);
      }
    }
  }

  /** The application has asked for the response, has failed to connect, or has disconnected. */
  synchronized void end() {
    ended = true;
    record();
  }

  private void record() {
    for (int i = 0; i < marks.length; i++) {
      long endedAt = inPart ? environment.now() : pausedAt;
      marks[i].accept(endedAt - startedAt);
    }
    marks = NO_MARKS;
  }

  private void watch(long nanos) {
    watched = true;
    Future<?> unused = environment.schedule(nanos, this::lapse);
  }

  private synchronized void lapse() {
    watched = false;
    if (inPart || marks.length == 0) {
      return;
    }
    long left = pausedAt + LAPSE_NANOS - environment.now();
    if (left > 0) {
      watch(left);
    } else {
      record();
    }
  }

  private interface Write {
    void run() throws IOException;
  }

  /** The same body, with each write measured as a part. */
  synchronized OutputStream measuring(OutputStream body) {
    if (shadows.isEmpty()) {
      return body;
    }
    return new OutputStream() {
      @Override
      public void write(int single) throws IOException {
        asPart(() -> body.write(single));
      }

      @Override
      public void write(byte[] bytes, int offset, int count) throws IOException {
        asPart(() -> body.write(bytes, offset, count));
      }

      @Override
      public void flush() throws IOException {
        asPart(body::flush);
      }

      @Override
      public void close() throws IOException {
        asPart(body::close);
      }

      private void asPart(Write write) throws IOException {
        resume();
        try {
          write.run();
        } finally {
          endPart();
        }
      }
    };
  }
}
