package dev.resilience.agent.clients.http.queue;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/** Version 1 of a request's file. A change to it needs a new version, and this reader kept. */
public final class RequestFormat {
  private static final int MAGIC = 0x52455351; // "RESQ"
  private static final int VERSION = 1;
  private static final int MAX_FILE = StoredRequest.MAX_BODY + StoredRequest.MAX_HEAD;

  /** The file was read, and holds no request that this version knows. */
  public static final class UnreadableException extends IOException {
    private static final long serialVersionUID = 1;

    UnreadableException(String message) {
      super(message);
    }
  }

  private RequestFormat() {}

  static byte[] encode(StoredRequest request) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(request.body.length + 512);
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
    out.writeInt(request.body.length);
    out.write(request.body);
    out.writeInt(checksum(bytes.toByteArray(), bytes.size()));
    return bytes.toByteArray();
  }

  public static StoredRequest read(Path file) throws IOException {
    if (Files.size(file) > MAX_FILE) {
      throw damaged();
    }
    return decode(Files.readAllBytes(file));
  }

  static StoredRequest decode(byte[] bytes) throws UnreadableException {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      if (in.getInt() != MAGIC) {
        throw damaged();
      }
      int version = in.getInt();
      if (version != VERSION) {
        throw new UnreadableException("its file has the unknown format version " + version);
      }
      int end = bytes.length - Integer.BYTES;
      if (in.getInt(end) != checksum(bytes, end)) {
        throw damaged();
      }
      StoredRequest request =
          new StoredRequest(
              text(in),
              in.get() != 0,
              text(in),
              text(in),
              text(in),
              in.getInt(),
              text(in),
              headers(in),
              field(in));
      if (in.position() != end) {
        throw damaged();
      }
      return request;
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw damaged();
    }
  }

  private static Map<String, List<String>> headers(ByteBuffer in) throws UnreadableException {
    Map<String, List<String>> headers = new LinkedHashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      headers.computeIfAbsent(text(in), name -> new ArrayList<>()).add(text(in));
    }
    return headers;
  }

  private static void write(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static String text(ByteBuffer in) throws UnreadableException {
    return new String(field(in), StandardCharsets.UTF_8);
  }

  private static byte[] field(ByteBuffer in) throws UnreadableException {
    int length = in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw damaged();
    }
    byte[] field = new byte[length];
    in.get(field);
    return field;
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
