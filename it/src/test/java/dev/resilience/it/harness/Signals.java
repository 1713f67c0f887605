package dev.resilience.it.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;

/** Freezes and thaws the processes that a test has started. */
public final class Signals {
  private Signals() {}

  /**
   * Returns once every thread has stopped. On a busy machine, some go on answering requests for a
   * while after the signal has been sent. Only Linux shows this, so elsewhere it does not wait.
   */
  public static void freeze(long pid) {
    send("STOP", pid);
    Eventually.until(
        "process " + pid + " is frozen",
        () -> {
          File[] threads = new File("/proc/" + pid + "/task").listFiles();
          return threads == null || Arrays.stream(threads).allMatch(Signals::hasStopped);
        });
  }

  public static void thaw(long pid) {
    send("CONT", pid);
  }

  /** A process that has ended needs no signal. */
  static void send(String signal, long pid) {
    String kill = "kill -s " + signal + " " + pid;
    if (Io.get(() -> new ProcessBuilder("sh", "-c", kill).start().waitFor()) != 0
        && ProcessHandle.of(pid).isPresent()) {
      throw new AssertionError(kill + " failed");
    }
  }

  private static boolean hasStopped(File thread) {
    try {
      return Files.readAllLines(thread.toPath().resolve("status")).stream()
          .anyMatch(line -> line.matches("State:\\s+[TtZX].*"));
    } catch (IOException hasEnded) {
      return true;
    }
  }
}
