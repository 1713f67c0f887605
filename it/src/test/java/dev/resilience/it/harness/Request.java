package dev.resilience.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A request as the server received it.
 *
 * @param target as in the request line: with the query, and absolute when sent to a proxy
 * @param headers by name in any letter case; repeated ones are joined with commas
 * @param nanoTime when it had arrived whole
 */
public record Request(
    String method, String target, Map<String, String> headers, String body, long nanoTime) {

  public String path() {
    return target.replaceFirst("^https?://[^/]*", "").replaceFirst("\\?.*", "");
  }

  public @Nullable String header(String name) {
    return headers.get(name);
  }

  static Request read(InputStream in, OutputStream out) throws IOException {
    String[] start = line(in).split(" ", -1);
    if (start.length != 3) {
      throw new IOException("not an HTTP request");
    }
    Map<String, String> headers = headers(in);
    if ("100-continue".equalsIgnoreCase(headers.get("Expect"))) {
      out.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
    }
    byte[] body =
        "chunked".equalsIgnoreCase(headers.get("Transfer-Encoding"))
            ? chunks(in)
            : exactly(Integer.parseInt(headers.getOrDefault("Content-Length", "0")), in);
    return new Request(start[0], start[1], headers, new String(body, UTF_8), System.nanoTime());
  }

  private static Map<String, String> headers(InputStream in) throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      String[] parts = line.split(":", 2);
      headers.merge(parts[0], parts[1].strip(), (first, second) -> first + ", " + second);
    }
    return headers;
  }

  private static byte[] chunks(InputStream in) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    int size;
    do {
      size = Integer.parseInt(line(in), 16);
      body.write(exactly(size, in));
      line(in);
    } while (size > 0);
    return body.toByteArray();
  }

  private static byte[] exactly(int count, InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw new EOFException();
    }
    return bytes;
  }

  private static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }
}
