package dev.resilience.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the server does with a request. Build it whole before handing it to the server. */
public final class Reply {
  private enum Ending {
    WHOLE,
    CUT_MID_BODY,
    HANG_UP,
    RESET
  }

  private final int status;
  private final List<String> headers = new ArrayList<>();
  private Ending ending = Ending.WHOLE;
  private byte[] body = {};
  private boolean chunked;
  private Duration delay = Duration.ZERO;
  private Duration pausePerByte = Duration.ZERO;
  private @Nullable Gate beforeHead;
  private @Nullable Gate midBody;

  private Reply(int status) {
    this.status = status;
  }

  public static Reply status(int status) {
    return new Reply(status);
  }

  public static Reply ok(String body) {
    return status(200).body(body);
  }

  /** Accepts a WebSocket's handshake, and sends one short message. */
  public static Reply webSocket(Request handshake, String message) {
    byte[] key =
        (handshake.header("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")
            .getBytes(ISO_8859_1);
    byte[] digest = Io.get(() -> MessageDigest.getInstance("SHA-1").digest(key));
    String textFrame = "\201" + (char) message.length() + message;
    return status(101)
        .header("Upgrade", "websocket")
        .header("Connection", "Upgrade")
        .header("Sec-WebSocket-Accept", Base64.getEncoder().encodeToString(digest))
        .body(textFrame.getBytes(ISO_8859_1));
  }

  /** Never answers. */
  public static Reply hang() {
    return status(200).after(new Gate());
  }

  /** Resets the connection instead of answering. */
  public static Reply reset() {
    return status(0).ending(Ending.RESET);
  }

  /** Closes the connection in good order instead of answering. */
  public static Reply hangUp() {
    return status(0).ending(Ending.HANG_UP);
  }

  public Reply header(String name, String value) {
    headers.add(name + ": " + value);
    return this;
  }

  public Reply body(String text) {
    return body(text.getBytes(UTF_8));
  }

  public Reply body(byte[] bytes) {
    body = bytes.clone();
    return this;
  }

  /** Sends the body as a chunk, with no Content-Length. */
  public Reply chunked() {
    chunked = true;
    return this;
  }

  /** Hangs until the gate opens or the client leaves. */
  public Reply after(Gate gate) {
    beforeHead = gate;
    return this;
  }

  public Reply after(Duration wait) {
    delay = wait;
    return this;
  }

  /** Sends the head and half of the body, and the rest when the gate opens. */
  public Reply stallMidBody(Gate gate) {
    midBody = gate;
    return this;
  }

  /** Waits this long before each byte of the body. */
  public Reply trickling(Duration pause) {
    pausePerByte = pause;
    return this;
  }

  /** Closes the connection after half of the body. */
  public Reply cutMidBody() {
    return ending(Ending.CUT_MID_BODY);
  }

  private Reply ending(Ending how) {
    ending = how;
    return this;
  }

  /** Does all of the waiting, and returns the bytes that are left to send. */
  byte[] begin(Request request, Peer peer) throws IOException {
    long due = request.nanoTime() + delay.toNanos();
    peer.waitUntil(
        () -> System.nanoTime() - due >= 0 && (beforeHead == null || beforeHead.isOpen()));
    if (ending == Ending.RESET) {
      peer.reset();
    }
    if (ending == Ending.RESET || ending == Ending.HANG_UP) {
      throw new EOFException("scripted");
    }
    byte[] content = request.method().equals("HEAD") ? new byte[0] : content();
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    whole.write(head().getBytes(ISO_8859_1));
    int middle = whole.size() + content.length / 2;
    whole.write(content);
    byte[] bytes = whole.toByteArray();
    int sent = 0;
    for (int left = pausePerByte.isZero() ? 0 : content.length; left > 0; left--) {
      peer.out().write(bytes, sent, bytes.length - left - sent);
      sent = bytes.length - left;
      long nextDue = System.nanoTime() + pausePerByte.toNanos();
      peer.waitUntil(() -> System.nanoTime() - nextDue >= 0);
    }
    if (midBody != null) {
      peer.out().write(bytes, 0, middle);
      sent = middle;
      peer.waitUntil(midBody::isOpen);
    }
    return Arrays.copyOfRange(bytes, sent, ending == Ending.CUT_MID_BODY ? middle : bytes.length);
  }

  boolean closesConnection() {
    return ending != Ending.WHOLE || headers.contains("Connection: close");
  }

  private String head() {
    List<String> lines = new ArrayList<>(List.of("HTTP/1.1 " + status + " Scripted"));
    lines.addAll(headers);
    if (status != 101) {
      lines.add(chunked ? "Transfer-Encoding: chunked" : "Content-Length: " + body.length);
    }
    return String.join("\r\n", lines) + "\r\n\r\n";
  }

  private byte[] content() {
    if (!chunked) {
      return body;
    }
    String chunk =
        body.length == 0 ? "" : "%x\r\n%s\r\n".formatted(body.length, new String(body, ISO_8859_1));
    return (chunk + "0\r\n\r\n").getBytes(ISO_8859_1);
  }
}
