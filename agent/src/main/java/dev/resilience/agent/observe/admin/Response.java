package dev.resilience.agent.observe.admin;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** An HTTP response. It repeats nothing of the request, and lets a page load only from here. */
final class Response {
  private static final String ALWAYS =
      "Allow: GET, HEAD\r\n"
          + "Cache-Control: no-store\r\n"
          + "Connection: close\r\n"
          + "Content-Security-Policy: default-src 'self'; base-uri 'none'; form-action 'none'\r\n"
          + "X-Content-Type-Options: nosniff\r\n";

  /** Writes a body. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private final int status;
  private final String headers;
  private final byte @Nullable [] body;

  private Response(int status, String headers, byte @Nullable [] body) {
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  static Response of(Request request, String type, Content content) throws IOException {
    boolean zipped = request.header("Accept-Encoding").contains("gzip");
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (OutputStream out = zipped ? new BufferedOutputStream(new GZIPOutputStream(body)) : body) {
      content.writeTo(out);
    }
    return new Response(
        200, typed(type) + (zipped ? "Content-Encoding: gzip\r\n" : ""), body.toByteArray());
  }

  static Response refusal(int status, String why) {
    return new Response(status, typed("text/plain"), (why + "\n").getBytes(StandardCharsets.UTF_8));
  }

  /** Returns the head of a stream of server-sent events. */
  static Response stream() {
    return new Response(200, typed("text/event-stream"), null);
  }

  private static String typed(String type) {
    return "Content-Type: " + type + "; charset=utf-8\r\n";
  }

  boolean isStream() {
    return body == null;
  }

  byte[] bytes(boolean withBody) {
    byte[] head =
        ("HTTP/1.1 "
                + status
                + (status == 200 ? " OK" : " Refused")
                + "\r\n"
                + ALWAYS
                + headers
                + (body == null ? "" : "Content-Length: " + body.length + "\r\n")
                + "\r\n")
            .getBytes(StandardCharsets.US_ASCII);
    if (body == null || !withBody) {
      return head;
    }
    byte[] all = Arrays.copyOf(head, head.length + body.length);
    System.arraycopy(body, 0, all, head.length, body.length);
    return all;
  }
}
