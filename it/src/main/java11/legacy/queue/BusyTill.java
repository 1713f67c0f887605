package legacy.queue;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;

/**
 * Reports sales for ever from several threads, and prints each that was accepted. Every other one
 * has a key.
 */
public final class BusyTill {
  public static final int THREADS = 4;

  private BusyTill() {}

  /** The arguments are the URL and this till's name. */
  public static void main(String[] args) {
    for (int i = 0; i < THREADS; i++) {
      String name = "thread" + i + "-" + args[1];
      new Thread(
              () -> {
                try {
                  report(args[0], name);
                } catch (IOException | InterruptedException e) {
                  throw new IllegalStateException(e);
                }
              })
          .start();
    }
  }

  private static void report(String url, String name) throws IOException, InterruptedException {
    for (int sale = 0; ; sale++) {
      String body = name + "-" + sale + (sale % 2 == 0 ? "-keyed" : "-plain");
      HttpURLConnection connection = (HttpURLConnection) URI.create(url).toURL().openConnection();
      if (sale % 2 == 0) {
        connection.setRequestProperty("Idempotency-Key", body);
      }
      connection.setDoOutput(true);
      connection.getOutputStream().write(body.getBytes(StandardCharsets.UTF_8));
      if (connection.getResponseCode() / 100 == 2) {
        System.out.println(body + ";");
      }
      Thread.sleep(5);
    }
  }
}
