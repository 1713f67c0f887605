package dev.resilience.agent.outbound;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A server's answer to one of the agent's own requests. */
public final class Reply {
  private static final int MAX_FRAMING = 1 << 20;
  private static final Pattern STATUS =
      Pattern.compile("HTTP/1\\.\\d ([1-9]\\d\\d)\\b.*", Pattern.DOTALL);

  private final DataInputStream in;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private int status;
  private int framingBytes;

  private Reply(InputStream in) {
    this.in = new DataInputStream(new BufferedInputStream(in));
  }

  /** Only a 200's body is read. One that is cut short, or passes the limit, is an error. */
  static Reply read(InputStream in, int maxBody) throws IOException {
    Reply reply = new Reply(in);
    try {
      while (reply.status < 200) {
        reply.readHead();
      }
      if (maxBody > 0 && reply.status == 200) {
        reply.readBody(maxBody);
      }
    } catch (NumberFormatException e) {
      throw new ProtocolException("a length is not a number");
    }
    return reply;
  }

  private void readHead() throws IOException {
    Matcher first = STATUS.matcher(line());
    if (!first.matches()) {
      throw new ProtocolException("the answer is not HTTP");
    }
    status = Integer.parseInt(first.group(1));
    headers.clear();
    for (String header = line(); !header.isEmpty(); header = line()) {
      int colon = header.indexOf(':');
      headers.put(header.substring(0, Math.max(0, colon)), header.substring(colon + 1).trim());
    }
  }

  private void readBody(int limit) throws IOException {
    String length = header("Content-Length");
    if ("chunked".equalsIgnoreCase(header("Transfer-Encoding"))) {
      for (long size = chunkSize(); size != 0; size = chunkSize()) {
        take(size, limit);
        line();
      }
    } else if (length != null) {
      take(Long.parseLong(length), limit);
    } else {
      throw new ProtocolException(
          "the answer has no Content-Length, so it could be cut short unnoticed");
    }
  }

  private long chunkSize() throws IOException {
    return Long.parseLong(line().split(";", -1)[0].trim(), 16);
  }

  private void take(long count, int limit) throws IOException {
    if (count < 0 || count > limit - body.size()) {
      throw new ProtocolException("the answer is larger than " + (limit >> 20) + " MB");
    }
    byte[] bytes = new byte[(int) count];
    in.readFully(bytes);
    body.write(bytes);
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    while (framingBytes++ < MAX_FRAMING) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      if (next == '\n') {
        return line.toString().trim();
      }
      line.append(next == '\r' ? ' ' : (char) next);
    }
    throw new ProtocolException("the answer's head is too long");
  }

  public int status() {
    return status;
  }

  public @Nullable String header(String name) {
    return headers.get(name);
  }

  public byte[] body() {
    return body.toByteArray();
  }
}
