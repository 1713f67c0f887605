package legacy.http;

import java.io.IOException;

/** A layer of the application above its HTTP client. */
public final class Quotes {
  private Quotes() {}

  public static String latest(String url) throws IOException, InterruptedException {
    String answer = JdkHttp.get(url);
    if (!answer.startsWith("200")) {
      throw new IOException("no quote: " + answer);
    }
    return answer;
  }
}
