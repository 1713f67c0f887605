package demo.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** One service's JVM. It ends when this JVM does, however that happens, since its input closes. */
final class ServiceProcess implements AutoCloseable {
  private static final String READY = "listening on ";

  private final CompletableFuture<Integer> port = new CompletableFuture<>();
  private final Process process;

  /** Starts it, and hands each line that it prints to the listener. */
  ServiceProcess(List<String> command, Consumer<String> output) throws IOException {
    process = new ProcessBuilder(command).redirectErrorStream(true).start();
    Thread reader = new Thread(() -> read(output), "output-" + process.pid());
    reader.setDaemon(true);
    reader.start();
  }

  /** Waits until it listens. */
  int port() throws IOException, InterruptedException {
    try {
      return port.get(60, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("a service did not start", e);
    }
  }

  URI url() throws IOException, InterruptedException {
    return URI.create("http://127.0.0.1:" + port());
  }

  /** As {@code kill -9}. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private void read(Consumer<String> output) {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.startsWith(READY)) {
          port.complete(Integer.valueOf(line.substring(READY.length())));
        } else {
          output.accept(line);
        }
      }
      port.completeExceptionally(new EOFException("it exited"));
    } catch (IOException e) {
      port.completeExceptionally(e);
    }
  }
}
