package legacy.queue;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;

/** Reports sales for ever, and prints each that was accepted. Every other one has a key. */
public final class BusyTill {
  private BusyTill() {}

  /** The arguments are the URL and this till's name. */
  public static void main(String[] args) throws IOException, InterruptedException {
    for (int sale = 0; ; sale++) {
      String body = args[1] + "-" + sale + (sale % 2 == 0 ? "-keyed" : "-plain");
      HttpURLConnection connection =
          (HttpURLConnection) URI.create(args[0]).toURL().openConnection();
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
