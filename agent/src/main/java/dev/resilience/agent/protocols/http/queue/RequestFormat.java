package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.protocols.http.HeaderMap;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/**
 * Version 1 of a request's file. A change to it needs a new version, and this reader kept. Neither
 * reading nor writing makes a copy of the body in memory.
 */
public final class RequestFormat {
  private static final int MAGIC = 0x52455351; // "RESQ"
  private static final int VERSION = 1;

  /** The file was read, and holds no request that this version knows. */
  public static final class UnreadableException extends IOException {
    private static final long serialVersionUID = 1;

    UnreadableException(String message) {
      super(message);
    }
  }

  private final CRC32 checksum = new CRC32();
  private final DataInputStream in;
  private int headBytesLeft = StoredRequest.MAX_HEAD;

  private RequestFormat(InputStream source) {
    in = new DataInputStream(new CheckedInputStream(source, checksum));
  }

  /** The file's content, in parts that follow each other. */
  static byte[][] encode(StoredRequest request, byte[] body) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(MAGIC);
    out.writeInt(VERSION);
    write(out, request.rule);
    out.writeBoolean(request.safeToRepeat);
    write(out, request.method);
    write(out, request.scheme);
    write(out, request.host);
    out.writeInt(request.port);
    write(out, request.resource);
    out.writeInt(request.headers.values().stream().mapToInt(List::size).sum());
    for (Map.Entry<String, List<String>> header : request.headers.entrySet()) {
      for (String value : header.getValue()) {
        write(out, header.getKey());
        write(out, value);
      }
    }
    if (out.size() + 2 * Integer.BYTES > StoredRequest.MAX_HEAD) {
      throw new NotQueuedException("its address and headers are larger than 1 MB");
    }
    out.writeInt(body.length);
    byte[] head = bytes.toByteArray();
    CRC32 crc = new CRC32();
    crc.update(head);
    crc.update(body);
    return new byte[][] {
      head, body, ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array()
    };
  }

  private static void write(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  /** Checks the whole file, and returns all but the body. */
  public static StoredRequest read(Path file) throws IOException {
    try (InputStream source = new BufferedInputStream(open(file))) {
      return decode(source);
    }
  }

  /** A stream that is at the start of the body, in a file that {@link #read} has accepted. */
  static InputStream openBody(Path file, StoredRequest request) throws IOException {
    long start = Files.size(file) - Integer.BYTES - request.bodyLength;
    InputStream source = open(file);
    if (start < 0 || source.skip(start) != start) {
      source.close();
      throw damaged();
    }
    return source;
  }

  /** An interrupt would close a stream of {@link Files#newInputStream}. */
  private static InputStream open(Path file) throws IOException {
    try {
      return new FileInputStream(file.toFile());
    } catch (FileNotFoundException e) {
      throw Files.notExists(file) ? new NoSuchFileException(file.toString()) : e;
    }
  }

  static StoredRequest decode(InputStream source) throws IOException {
    try {
      return new RequestFormat(source).request();
    } catch (EOFException | IllegalArgumentException e) {
      throw damaged();
    }
  }

  private StoredRequest request() throws IOException {
    if (in.readInt() != MAGIC) {
      throw damaged();
    }
    int version = in.readInt();
    if (version != VERSION) {
      throw new UnreadableException("its file has the unknown format version " + version);
    }
    StoredRequest request =
        new StoredRequest(
            text(),
            in.readBoolean(),
            text(),
            text(),
            text(),
            in.readInt(),
            text(),
            headers(),
            in.readInt());
    byte[] piece = new byte[Math.min(request.bodyLength, 8192)];
    for (int left = request.bodyLength; left > 0; left -= piece.length) {
      in.readFully(piece, 0, Math.min(left, piece.length));
    }
    int expected = (int) checksum.getValue();
    if (in.readInt() != expected || in.read() >= 0) {
      throw damaged();
    }
    return request;
  }

  private HeaderMap headers() throws IOException {
    HeaderMap headers = new HeaderMap();
    for (int left = in.readInt(); left > 0; left--) {
      headers.add(text(), text());
    }
    return headers;
  }

  private String text() throws IOException {
    int length = in.readInt();
    if (length < 0 || length > headBytesLeft - Integer.BYTES) {
      throw damaged();
    }
    headBytesLeft -= Integer.BYTES + length;
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  static int checksum(byte[] bytes, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }

  private static UnreadableException damaged() {
    return new UnreadableException("its file is damaged");
  }
}
