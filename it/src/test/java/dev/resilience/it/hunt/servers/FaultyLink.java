package dev.resilience.it.hunt.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import legacy.hunt.model.Fault;

/**
 * Passes one run's connections on to a shared server. It finds a step's origin in the bytes that a
 * client sends, and then causes that step's fault, so it needs to know no protocol.
 */
final class FaultyLink implements Closeable {
  final Port port;

  private final int serverPort;
  private final Faults faults;
  private volatile long silentUntil = System.nanoTime();

  FaultyLink(int serverPort, Faults faults) {
    this.serverPort = serverPort;
    this.faults = faults;
    port = new Port(self -> client -> new Passage(self, client).passRequests());
  }

  @Override
  public void close() throws IOException {
    port.close();
  }

  private void waitOutSilence() throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(silentUntil - System.nanoTime());
  }

  /** One connection, with a thread for each direction. */
  private final class Passage {
    private final Port port;
    private final Socket client;

    /** The requests' thread alone uses these two. */
    private Fault coming = Fault.NONE;

    private int messagesToPass;

    private final AtomicReference<Fault> ofNextAnswer = new AtomicReference<>(Fault.NONE);

    Passage(Port port, Socket client) {
      this.port = port;
      this.client = client;
    }

    void passRequests() throws IOException, InterruptedException {
      try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
        Port.converse(server, this::passAnswers);
        byte[] buffer = new byte[8192];
        for (int count; (count = client.getInputStream().read(buffer)) >= 0; ) {
          cause(faultOf(new String(buffer, 0, count, ISO_8859_1)));
          waitOutSilence();
          if (client.isClosed()) {
            return;
          }
          server.getOutputStream().write(buffer, 0, count);
        }
      }
    }

    private Fault faultOf(String message) {
      // H2 sends each character as two bytes.
      Optional<Origin> origin = Origin.in(message.replace("\0", ""));
      if (origin.isPresent() && coming == Fault.NONE) {
        coming = faults.next(origin.get());
        messagesToPass = faults.stepOf(origin.get()).number;
      }
      if (coming == Fault.NONE || messagesToPass-- > 0) {
        return Fault.NONE;
      }
      Fault now = coming;
      coming = Fault.NONE;
      return now;
    }

    private void cause(Fault fault) throws IOException, InterruptedException {
      switch (fault) {
        case REFUSAL -> port.refuseForAMoment();
        case RESET -> Port.reset(client);
        case LATE_ARRIVAL -> Thread.sleep(Fault.DELAY_MILLIS);
        case SILENCE ->
            silentUntil = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Fault.SILENCE_MILLIS);
        case LOST_ANSWER, SLOW_ANSWER -> ofNextAnswer.set(fault);
        default -> {}
      }
    }

    private void passAnswers(Socket server) throws IOException, InterruptedException {
      try (client) {
        byte[] buffer = new byte[8192];
        for (int count; (count = server.getInputStream().read(buffer)) >= 0; ) {
          switch (ofNextAnswer.getAndSet(Fault.NONE)) {
            case LOST_ANSWER -> Port.reset(client);
            case SLOW_ANSWER -> Thread.sleep(Fault.DELAY_MILLIS);
            default -> waitOutSilence();
          }
          client.getOutputStream().write(buffer, 0, count);
        }
      }
    }
  }
}
