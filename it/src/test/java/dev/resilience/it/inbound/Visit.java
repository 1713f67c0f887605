package dev.resilience.it.inbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.it.harness.Eventually;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One request, sent exactly as written on a connection of its own, and its answer. */
record Visit(int status, String head, String body) {
  /** The line is a method and a URI. */
  static Visit of(int port, String line, String... headers) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout((int) Eventually.PATIENCE.toMillis());
      StringBuilder request = new StringBuilder(line + " HTTP/1.0\r\n");
      for (String header : headers) {
        request.append(header).append("\r\n");
      }
      socket.getOutputStream().write((request + "\r\n").getBytes(UTF_8));
      String[] answer =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      return answer.length < 2
          ? new Visit(0, "", "")
          : new Visit(Integer.parseInt(answer[0].substring(9, 12)), answer[0], answer[1]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  int retryAfter() {
    Matcher header = Pattern.compile("Retry-After: (\\d+)").matcher(head);
    return header.find() ? Integer.parseInt(header.group(1)) : -1;
  }
}
