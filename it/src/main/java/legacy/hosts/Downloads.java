package legacy.hosts;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URL;
import java.nio.charset.StandardCharsets;

/** HTTP as Java 8 applications speak it. */
public final class Downloads {
  private Downloads() {}

  public static String firstLine(String url) throws IOException {
    try (BufferedReader body =
        new BufferedReader(
            new InputStreamReader(new URL(url).openStream(), StandardCharsets.UTF_8))) {
      return String.valueOf(body.readLine());
    }
  }
}
