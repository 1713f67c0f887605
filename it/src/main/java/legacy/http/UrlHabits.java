package legacy.http;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What applications do with HttpURLConnection besides asking for a response. */
public final class UrlHabits {
  /** So that no garbage collection can be what gives a permit back. */
  private static final List<URLConnection> DROPPED =
      Collections.synchronizedList(new ArrayList<>());

  private UrlHabits() {}

  public static void connectAndDrop(String url) throws IOException {
    URLConnection connection = new URL(url).openConnection();
    connection.connect();
    DROPPED.add(connection);
  }

  /** Streams a body of this many bytes, and never asks for the response. */
  public static void writeAndDrop(String url, int size) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
    connection.setDoOutput(true);
    connection.setFixedLengthStreamingMode(size);
    try (OutputStream out = connection.getOutputStream()) {
      byte[] block = new byte[Math.min(size, 1 << 16)];
      for (int sent = 0; sent < size; sent += block.length) {
        out.write(block);
      }
    }
    DROPPED.add(connection);
  }

  /** Announces one length and writes another, and asks for the status without closing the body. */
  public static int announceAndWrite(String url, int announced, int written) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
    connection.setDoOutput(true);
    connection.setFixedLengthStreamingMode(announced);
    connection.getOutputStream().write(new byte[written]);
    return connection.getResponseCode();
  }

  public static String openStream(String url) throws IOException {
    return Driver.answer(200, null, new URL(url).openStream());
  }

  public static String loadClass(String base, String name)
      throws IOException, ClassNotFoundException {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {new URL(base)}, null)) {
      return loader.loadClass(name).getName();
    }
  }
}
