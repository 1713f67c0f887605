package legacy.tally;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Reads counters over a plain socket. It speaks just enough HTTP for the tests' server. */
public final class Counters {
  private Counters() {}

  public static String read(String host, int port, String counter) throws IOException {
    return exchange(host, port, counter);
  }

  public static CompletableFuture<String> readLater(String host, int port, String counter) {
    CompletableFuture<String> answer = new CompletableFuture<>();
    Runnable work =
        () -> {
          try {
            answer.complete(exchange(host, port, counter));
          } catch (IOException failure) {
            answer.completeExceptionally(failure);
          }
        };
    new Thread(work).start();
    return answer;
  }

  public static String awaitRead(String host, int port, String counter)
      throws ExecutionException, InterruptedException {
    return readLater(host, port, counter).get();
  }

  /** The server gives the counter's value in a header. */
  private static String exchange(String host, int port, String counter) throws IOException {
    try (Socket socket = new Socket(host, port)) {
      String request = "GET /" + counter + " HTTP/1.1\r\nHost: tally\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
        if (line.startsWith("Tally: ")) {
          return line.substring("Tally: ".length());
        }
      }
      throw new IOException("the server gave no value");
    }
  }
}
