package dev.resilience.agent.outbound;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A server's answer to one of the agent's own requests. */
public final class Reply {
  private static final int MAX_HEAD = 64 << 10;
  private static final int MAX_HEADERS = 500;

  /** The lines between a body's chunks may be this long in all. */
  private static final int MAX_FRAMING = 1 << 20;

  /** A new connection is cheaper than reading an unwanted body that is longer than this. */
  private static final int MAX_SKIPPED = 256 << 10;

  private static final Pattern STATUS =
      Pattern.compile("HTTP/1\\.(\\d) ([1-9]\\d\\d)\\b.*", Pattern.DOTALL);

  /** The answer's body is longer than its reader allows. */
  public static final class TooLargeException extends ProtocolException {
    private static final long serialVersionUID = 1;

    TooLargeException(int limit) {
      super(
          "the answer is larger than "
              + (limit % (1 << 20) == 0 ? (limit >> 20) + " MB" : (limit >> 10) + " KB"));
    }
  }

  private final DataInputStream in;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private byte[] body = {};
  private int status;
  private boolean isHttp10;
  private int lineBytesLeft = MAX_HEAD;
  private long bodyBytes;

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
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        reply.readBody(maxBody, body);
        reply.body = body.toByteArray();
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
    isHttp10 = first.group(1).equals("0");
    status = Integer.parseInt(first.group(2));
    headers.clear();
    for (String header = line(); !header.isEmpty(); header = line()) {
      int colon = header.indexOf(':');
      headers.put(header.substring(0, Math.max(0, colon)), header.substring(colon + 1).trim());
      if (headers.size() > MAX_HEADERS) {
        throw new ProtocolException("the answer's head is too long");
      }
    }
  }

  /**
   * Reads past a body that was not asked for. Returns whether the answer has then ended exactly, on
   * a connection that its server means to keep open.
   */
  boolean skipBody() {
    String connection = headers.getOrDefault("Connection", "").toLowerCase(Locale.ROOT);
    if (connection.contains("close") || (isHttp10 && !connection.contains("keep-alive"))) {
      return false;
    }
    try {
      if (status != 204 && status != 304) {
        readBody(MAX_SKIPPED, null);
        while (isChunked() && !line().isEmpty()) {
          // The trailers are not wanted either.
        }
      }
      return in.available() == 0;
    } catch (IOException | NumberFormatException broken) {
      return false;
    }
  }

  private boolean isChunked() {
    return "chunked".equalsIgnoreCase(header("Transfer-Encoding"));
  }

  private void readBody(int limit, @Nullable OutputStream out) throws IOException {
    String length = header("Content-Length");
    lineBytesLeft = MAX_FRAMING;
    if (isChunked()) {
      for (long size = chunkSize(); size != 0; size = chunkSize()) {
        take(size, limit, out);
        line();
      }
    } else if (length != null) {
      take(Long.parseLong(length), limit, out);
    } else {
      throw new ProtocolException(
          "the answer has no Content-Length, so it could be cut short unnoticed");
    }
  }

  private long chunkSize() throws IOException {
    return Long.parseLong(line().split(";", -1)[0].trim(), 16);
  }

  private void take(long count, int limit, @Nullable OutputStream out) throws IOException {
    if (count < 0 || count > limit - bodyBytes) {
      throw new TooLargeException(limit);
    }
    bodyBytes += count;
    byte[] piece = new byte[(int) Math.min(count, 8192)];
    for (long left = count; left > 0; left -= piece.length) {
      int size = (int) Math.min(left, piece.length);
      in.readFully(piece, 0, size);
      if (out != null) {
        out.write(piece, 0, size);
      }
    }
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    while (lineBytesLeft-- > 0 && line.length() < MAX_HEAD) {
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

  /** The array is not copied, so each caller gets the same one. */
  public byte[] body() {
    return body;
  }
}
