package dev.resilience.it.harness;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import legacy.remote.Answer;
import legacy.remote.Command;
import legacy.remote.Resources;
import org.junit.jupiter.api.Assumptions;

/**
 * An application JVM whose public static methods the test calls, each call on a new thread.
 * Arguments and results are any serializable JDK values; other results come as their text.
 */
public final class App extends Jvm {
  private final Map<Long, CompletableFuture<Answer>> pending = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();
  private final Socket control;
  private final ObjectOutputStream commands;

  /** With the agent, reading this text from rules.yml. */
  public static Launch withRules(String rules) {
    return new Launch().file("rules.yml", rules).agent("rules.yml");
  }

  /** With no agent, until {@link Launch#agent} adds one. */
  public static Launch plain() {
    return new Launch();
  }

  App(Started started, ServerSocket listener) throws IOException {
    super(started);
    control = awaitMain(listener);
    control.setTcpNoDelay(true);
    commands = new ObjectOutputStream(new BufferedOutputStream(control.getOutputStream()));
    commands.flush();
    Io.inBackground("answers", this::readAnswers);
  }

  /** Calls the method and waits for its end. */
  public Outcome call(Class<?> type, String method, Object... arguments) {
    return start(type, method, arguments).await();
  }

  /** Makes the same call several times, one after the other. */
  public List<Outcome> repeat(int times, Class<?> type, String method, Object... arguments) {
    return Stream.generate(() -> call(type, method, arguments)).limit(times).toList();
  }

  /** Begins the call and returns at once. */
  public Running start(Class<?> type, String method, Object... arguments) {
    long id = ids.incrementAndGet();
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    pending.put(id, answer);
    send(Command.call(id, type.getName(), method, arguments));
    return new Running(this, id, type.getSimpleName() + "." + method, answer);
  }

  /** Begins the same call several times at once. */
  public List<Running> startMany(int times, Class<?> type, String method, Object... arguments) {
    return Stream.generate(() -> start(type, method, arguments)).limit(times).toList();
  }

  /** The names of the application's live threads. */
  public List<String> threads() {
    return call(Resources.class, "threads").texts();
  }

  public int openSockets() {
    Assumptions.assumeTrue(
        Files.isDirectory(Path.of("/proc/self/fd")), "counting sockets needs Linux");
    return call(Resources.class, "openSockets").number();
  }

  /**
   * Lets main return, waits for the JVM to exit, and gives its status. The log is then complete.
   */
  public int endMain() {
    send(Command.endMain());
    return awaitExit();
  }

  @Override
  public void close() {
    try {
      super.close();
    } finally {
      Io.run(control::close);
    }
  }

  synchronized void send(Command command) {
    try {
      commands.writeObject(command);
      commands.reset();
      commands.flush();
    } catch (IOException e) {
      throw new AssertionError("could not send to the application" + this, e);
    }
  }

  private Socket awaitMain(ServerSocket listener) throws IOException {
    listener.setSoTimeout(100);
    long deadline = System.nanoTime() + Eventually.PATIENCE.toNanos();
    while (true) {
      try {
        return listener.accept();
      } catch (SocketTimeoutException e) {
        if (!isAlive() || System.nanoTime() - deadline > 0) {
          kill();
          throw new AssertionError("the application did not start" + this, e);
        }
      }
    }
  }

  private void readAnswers() {
    try (ObjectInputStream answers =
        new ObjectInputStream(new BufferedInputStream(control.getInputStream()))) {
      while (true) {
        Answer answer = (Answer) answers.readObject();
        pending.remove(answer.id).complete(answer);
      }
    } catch (IOException | ClassNotFoundException e) {
      pending.values().forEach(answer -> answer.completeExceptionally(e));
    }
  }
}
