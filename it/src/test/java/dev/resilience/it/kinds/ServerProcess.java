package dev.resilience.it.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Signals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A server that is a process of its own, with a folder and a free loopback port. */
abstract class ServerProcess implements StoreServer {
  final Path folder = Build.newFolder();
  private final int port = freePort();
  private Process process;

  abstract List<String> command();

  static int freePort() {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public final int port() {
    return port;
  }

  @Override
  public void restart() throws Exception {
    Path log = folder.resolve("server.log");
    process =
        new ProcessBuilder(command())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Eventually.until("the server listens", () -> !process.isAlive() || listens());
    assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
  }

  /** Kills the server, which has written all that it acknowledged. */
  @Override
  public final void stop() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public final void freeze() throws Exception {
    Signals.freeze(process.pid());
  }

  @Override
  public final void thaw() throws Exception {
    Signals.thaw(process.pid());
  }

  @Override
  public void close() {
    stop();
  }

  private boolean listens() {
    try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return probe.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }
}
