package legacy.safety;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Methods that use something which other callers use too. */
public final class SharedThings {
  private static final Map<String, CompletableFuture<String>> FUTURES = new ConcurrentHashMap<>();

  private SharedThings() {}

  /** Returns whether the channel is still open, and the flag clear, after a call was stopped. */
  public static boolean survivesStop(String method) throws IOException {
    try (FileChannel journal =
        FileChannel.open(Paths.get(method), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      try {
        if (method.equals("sleepThenWrite")) {
          sleepThenWrite(journal);
        } else {
          pollThenWrite(journal);
        }
        return false;
      } catch (RuntimeException timedOut) {
        return journal.isOpen() && journal.size() == 1 && !Thread.currentThread().isInterrupted();
      }
    }
  }

  /** Returns whether the channel is still open after a call that its timeout may have stopped. */
  public static boolean staysOpen(long millis) throws IOException {
    try (FileChannel journal =
        FileChannel.open(Paths.get("late"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      try {
        napThenWrite(journal, millis);
      } catch (RuntimeException timedOut) {
        // Only the channel matters.
      }
      return journal.isOpen();
    }
  }

  static void napThenWrite(FileChannel journal, long millis) {
    Tally.add("napping");
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    write(journal);
  }

  static void sleepThenWrite(FileChannel journal) {
    sleepAndSetFlagAgain();
    write(journal);
  }

  static void pollThenWrite(FileChannel journal) {
    while (!Thread.currentThread().isInterrupted()) {
      sleepAndSetFlagAgain();
    }
    write(journal);
  }

  private static void sleepAndSetFlagAgain() {
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void write(FileChannel journal) {
    try {
      journal.write(ByteBuffer.allocate(1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String sleepUndisturbed() throws InterruptedException {
    Thread.sleep(500);
    return "slept";
  }

  public static String await(String key) {
    return (key.startsWith("narrow") ? narrow(key) : cached(key)).join();
  }

  static CompletableFuture<String> cached(String key) {
    return future(key);
  }

  static CompletableFuture<String> narrow(String key) {
    return future(key);
  }

  /** The first attempt gets a future that others share, and its hedge a ready answer. */
  public static String awaitHedged() {
    return hedged().join();
  }

  static CompletableFuture<String> hedged() {
    return Tally.add("hedged") == 1 ? future("loser") : CompletableFuture.completedFuture("winner");
  }

  public static boolean complete(String key) {
    return future(key).complete(key);
  }

  private static CompletableFuture<String> future(String key) {
    return FUTURES.computeIfAbsent(key, unused -> new CompletableFuture<>());
  }
}
