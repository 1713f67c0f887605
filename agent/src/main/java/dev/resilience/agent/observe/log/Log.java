package dev.resilience.agent.observe.log;

import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.rules.LogSettings;
import dev.resilience.rules.LogSettings.Level;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes events on a thread of its own, so that a slow log never slows a call. When it falls too
 * far behind it drops events, and says how many.
 */
public final class Log implements Consumer<Event>, Runnable {
  private static final int MAX_BACKLOG = 20_000;

  /** Even in a small heap, the backlog has room for all the errors of a refused rules file. */
  private static final long MAX_BACKLOG_BYTES = Math.max(512 << 10, HeapBudget.SMALL_CACHE.bytes);

  /** A stuck log may hold up the JVM's exit for this long. */
  private static final long FLUSH_MILLIS = 2000;

  /** The log avoids System.err, which the application may redirect or hold locked. */
  private static final OutputStream STANDARD_ERROR = new FileOutputStream(FileDescriptor.err);

  private static final Event END = Event.of(Level.DEBUG, "end", "");

  private final BlockingQueue<Event> backlog = new LinkedBlockingQueue<>(MAX_BACKLOG);
  private final AtomicLong backlogBytes = new AtomicLong();
  private final AtomicLong dropped = new AtomicLong();
  private final Thread writer = Threads.lasting("log", this);
  private volatile LogSettings settings = LogSettings.DEFAULT;

  /** Only the writer uses this. Its events stay here until written, even through a full heap. */
  private final List<Event> batch = new ArrayList<>();

  /** Only the writer uses this. It is the file that the writer last failed to write to. */
  private @Nullable Path failing;

  public void configure(LogSettings next) {
    settings = next;
  }

  /** Starts writing. Earlier events have waited, so that they too go where the rules file says. */
  public void start() {
    Threads.start(writer);
  }

  @Override
  public void accept(Event event) {
    long size = sizeOf(event);
    boolean queued = false;
    try {
      queued = backlogBytes.addAndGet(size) <= MAX_BACKLOG_BYTES && backlog.offer(event);
    } finally {
      if (!queued) {
        backlogBytes.addAndGet(-size);
        dropped.incrementAndGet();
      }
    }
  }

  private static long sizeOf(Event event) {
    return 100 + HeapBudget.sizeOf(event.message);
  }

  /** Writes what is waiting, and ends. */
  public void close() {
    try {
      if (backlog.offer(END, FLUSH_MILLIS, TimeUnit.MILLISECONDS)) {
        writer.join(FLUSH_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void run() {
    for (boolean ended = false; !ended; ) {
      try {
        if (batch.isEmpty()) {
          // An untimed wait would size the common ForkJoinPool before the application can.
          Event first = backlog.poll(1, TimeUnit.HOURS);
          if (first == null) {
            continue;
          }
          batch.add(first);
          backlog.drainTo(batch);
        }
        long lost = dropped.get();
        write(lost, settings);
        dropped.addAndGet(-lost);
        for (int i = 0; i < batch.size(); i++) {
          ended |= batch.get(i) == END;
          backlogBytes.addAndGet(-sizeOf(batch.get(i)));
        }
        batch.clear();
      } catch (InterruptedException carryOn) {
        // Some applications interrupt every thread.
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void write(long lost, LogSettings current) {
    List<byte[]> lines = new ArrayList<>();
    for (Event event : batch) {
      if (event != END && event.level.compareTo(current.level) >= 0) {
        lines.add(line(event, current));
      }
    }
    if (lost > 0 && Level.WARN.compareTo(current.level) >= 0) {
      String text = "the log could not keep up, and lost " + lost + " lines";
      lines.add(line(Event.of(Level.WARN, "log", text), current));
    }
    Path file = current.file;
    if (file != null && !lines.isEmpty()) {
      // The file is opened for each batch, so that one which has been rotated away is made anew.
      try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
        write(lines, out);
        failing = null;
        return;
      } catch (IOException e) {
        if (!file.equals(failing)) {
          String text = "cannot write the log file, so the log goes here: " + e.getMessage();
          lines.add(0, line(Event.of(Level.ERROR, "log", text), current));
        }
        failing = file;
      }
    }
    try {
      write(lines, STANDARD_ERROR);
    } catch (IOException closed) {
      // There is nowhere left to say so.
    }
  }

  /** Each line is one write, so that the application's output falls between lines. */
  private static void write(List<byte[]> lines, OutputStream out) throws IOException {
    for (byte[] line : lines) {
      out.write(line);
    }
  }

  private static byte[] line(Event event, LogSettings current) {
    return (Lines.format(event, current.format) + System.lineSeparator())
        .getBytes(StandardCharsets.UTF_8);
  }
}
