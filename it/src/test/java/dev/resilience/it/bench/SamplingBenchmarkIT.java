package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Running;
import dev.resilience.it.ops.Cli;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import legacy.tcp.PingPong;
import org.junit.jupiter.api.Test;

/**
 * What it costs to sample a connection's callers and count its bytes. One thread makes the same
 * round trips on a connection that it has opened, which the agent follows, and on one that it has
 * accepted, which the agent does not. They share one JVM, since two differ by more than the cost.
 * The figure is a ratio of total processor times, because a median would leave the samples out.
 */
class SamplingBenchmarkIT {
  private static final int ROUNDS = Bench.size(20, 1);
  private static final int ROUND_MILLIS = Bench.size(1000, 20);

  @Test
  void aFollowedConnectionAgainstOneThatIsNot() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket listener = new ServerSocket(0, 1, loopback);
        App app = App.withRules(Everyday.RULES).untuned().start()) {
      Running connecting = app.start(PingPong.class, "connect", listener.getLocalPort());
      try (Socket followed = listener.accept();
          Socket plain =
              new Socket(loopback, new DataInputStream(followed.getInputStream()).readInt())) {
        connecting.await().value();
        new Thread(() -> echo(followed, plain)).start();
        app.call(PingPong.class, "measure", 5 * ROUND_MILLIS).value();
        List<double[]> rounds = new ArrayList<>();
        while (rounds.size() < ROUNDS) {
          rounds.add((double[]) app.call(PingPong.class, "measure", ROUND_MILLIS).value());
        }

        assertThat(Cli.in(app.folder(), "discover", app.pid()).succeeded())
            .contains("called by legacy.tcp.PingPong.takeTurn");
        print(rounds);
      }
    }
  }

  private static void print(List<double[]> rounds) {
    Series ratio = new Series(rounds, round -> round[0] / round[1]);
    Bench table = new Bench("Sampling callers", "not followed", "followed", "ratio", "error");
    table.row(
        Bench.format("%.0f ns", new Series(rounds, round -> round[1]).mean()),
        Bench.format("%.0f ns", new Series(rounds, round -> round[0]).mean()),
        Bench.against(ratio.mean(), 1.01),
        Bench.format("± %.3f", ratio.error()));
    table.print();
  }

  /** One thread answers both, since the processor that it runs on decides a round trip's cost. */
  private static void echo(Socket... sockets) {
    try {
      while (true) {
        for (int which : PingPong.TURNS) {
          for (int i = 0; i < PingPong.TRIPS_IN_A_TURN; i++) {
            sockets[which].getOutputStream().write(sockets[which].getInputStream().read());
          }
        }
      }
    } catch (IOException closed) {
      // The run is over.
    }
  }
}
